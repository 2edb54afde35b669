//! Names, in any alphabet. Two that differ only in case or in how Unicode spells them are one name.
//!
//! Every name that is already stored must pass `parse`, so these rules cannot become stricter. The
//! db-worker has the rules that only a new name must meet.

use tessera_proto::cluster::Name;
pub use tessera_runtime::text::fold;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const NAME_CHARS_MAX: usize = 24;

/// The error says what a name may be.
pub fn parse(typed: &str) -> Result<Name, &'static str> {
    let shown: String = typed.trim().nfkc().take(NAME_CHARS_MAX + 1).collect();
    if !(1..=NAME_CHARS_MAX).contains(&shown.chars().count()) {
        return Err("a name has 1 to 24 characters");
    }
    let is_allowed = |c: char| {
        (c.is_alphanumeric() || is_combining_mark(c) || " -_'.".contains(c)) && !is_invisible(c)
    };
    if !shown.chars().all(is_allowed)
        || !shown.starts_with(char::is_alphanumeric)
        || shown.contains("  ")
    {
        return Err(
            "a name starts with a letter or digit, and has only those, single spaces and - _ ' .",
        );
    }
    Ok(Name { folded: fold(&shown), shown })
}

/// The letters and marks that Unicode calls ignorable. They would let two names look the same.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_fold_together() {
        let pairs = [
            ("Ada", " ａｄａ "),
            ("Zoë", "ZOE\u{308}"),
            ("Straße", "STRASSE"),
            ("한글", "\u{1112}\u{1161}\u{11ab}글"),
        ];
        for (one, other) in pairs {
            assert_eq!(parse(one).unwrap().folded, parse(other).unwrap().folded);
            assert_eq!(parse(one).unwrap().shown, one);
        }
        assert_ne!(parse("Zoe").unwrap().folded, parse("Zoë").unwrap().folded);
    }

    #[test]
    fn what_is_no_name_is_refused() {
        for typed in [
            "",
            "  ",
            &"a".repeat(25),
            "a\nb",
            "<b>",
            "a  b",
            "-a",
            "a\u{200b}",
            "a\u{3164}",
            "a\u{202e}b",
        ] {
            assert!(parse(typed).is_err(), "{typed:?}");
        }
    }
}
