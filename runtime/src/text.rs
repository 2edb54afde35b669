//! Text from outside, on its way to a player, a log or a terminal.

use caseless::Caseless;
use icu_properties::{
    CodePointMapData, CodePointSetData,
    props::{DefaultIgnorableCodePoint, GeneralCategory, GeneralCategoryGroup, Script},
};
use unicode_normalization::UnicodeNormalization;

/// Over and under one letter. Vietnamese has two, and the Quran's Arabic up to five.
const MARKS_MAX: usize = 5;
/// The same in the scripts that stack the most: a Tibetan syllable has up to seven.
const MARKS_OF_TALL_SCRIPTS_MAX: usize = 8;
const TALL_SCRIPTS: [Script; 3] = [Script::Hebrew, Script::Myanmar, Script::Tibetan];
/// They are drawn as nothing, though Unicode calls them symbols or letters: the empty Braille cell,
/// an object's placeholder, the hieroglyphic blanks and the null notehead.
const BLANKS: [char; 5] = ['\u{2800}', '\u{fffc}', '\u{13441}', '\u{13442}', '\u{1d159}'];

/// Whether one player's text is fit for another's screen: it shows something, and keeps to its line.
pub fn is_legible(text: &str) -> bool {
    text.chars().any(|c| matches!(Ink::of(c), Ink::Base)) && !spills(text)
}

/// Whether it would disturb the text around it.
pub fn spills(text: &str) -> bool {
    text.contains(is_control) || piles_up_marks(text)
}

/// Whether a letter has more marks than any script needs, so that they cover other lines. Only
/// something visible or a full space starts a new pile, since marks pile up across joiners and thin spaces too.
pub fn piles_up_marks(text: &str) -> bool {
    let (mut marks, mut is_tall_script) = (0, true);
    !text.is_ascii()
        && text.nfd().any(|c| {
            match Ink::of(c) {
                Ink::Base => (marks, is_tall_script) = (0, true),
                Ink::Other if c == ' ' => (marks, is_tall_script) = (0, true),
                Ink::Mark => {
                    marks += 1;
                    is_tall_script &= TALL_SCRIPTS.contains(&CodePointMapData::new().get(c));
                }
                Ink::Other => {}
            }
            marks > if is_tall_script { MARKS_OF_TALL_SCRIPTS_MAX } else { MARKS_MAX }
        })
}

/// What a character draws.
enum Ink {
    /// Something that stands by itself.
    Base,
    /// Something over, under or around the last base.
    Mark,
    /// Nothing, or a vowel sign beside the last base.
    Other,
}

impl Ink {
    fn of(c: char) -> Self {
        use GeneralCategory::{Control, EnclosingMark, Format, NonspacingMark, SpacingMark};
        if CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c) || BLANKS.contains(&c) {
            return Self::Other;
        }
        match CodePointMapData::new().get(c) {
            NonspacingMark | EnclosingMark => Self::Mark,
            Control | Format | SpacingMark => Self::Other,
            category if GeneralCategoryGroup::Separator.contains(category) => Self::Other,
            _ => Self::Base,
        }
    }
}

/// What texts share that differ only in case, or in how Unicode spells them.
pub fn fold(text: &str) -> String {
    text.nfd().default_case_fold().nfkc().collect()
}

/// Whether it breaks a line, reorders one, or commands a terminal. With such a character, text
/// could pass for another's words.
#[inline]
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With each such character spelled out as JSON spells it, so that JSON stays valid.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_control(c) {
            shown += &format!("\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}
