use tessera_proto::{
    client::{ResultCode as Code, Stack},
    cluster::{OfferedPortion, Propose},
    game::{Goods, Terms},
};

use super::{
    Ruling,
    bag::Bag,
    balance::Balance,
    books::{Account, Books},
    loot,
    party::Company,
    terms::Holders,
    trade,
};
use crate::tables::{goods::Heap, social::Member};

const STACK_MAX: u32 = 10;

/// It has three slots, and its stacks' ids count from ten times its holder.
fn bag(holder: u64, gold: i64, potions: &[i64]) -> Bag {
    let stack = |(&count, id)| Stack { id, item: "potion".into(), count, ..Stack::default() };
    Bag::of_character(holder, gold, potions.iter().zip(holder * 10..).map(stack).collect(), 3)
}

fn stacks(bag: &Bag) -> Vec<(u64, i64)> {
    bag.stacks.iter().map(|stack| (stack.id, stack.count)).collect()
}

/// Gives the quantity of each entry. New ids count from 100.
fn entered(rule: impl FnOnce(&mut Books) -> Ruling) -> Ruling<Vec<i64>> {
    let mut ids = 100..;
    let mut new_id = |_| ids.next().unwrap();
    let mut books = Books::open(&mut new_id);
    rule(&mut books)?;
    Ok(books.close().unwrap().iter().map(|entry| entry.quantity).collect())
}

fn potions(count: i64) -> Vec<Goods> {
    vec![Goods { item: "potion".into(), count, stack_max: STACK_MAX, attributes: None }]
}

#[test]
fn a_take_and_give_takes_from_the_oldest_stacks_and_tops_up_before_it_starts_another() {
    let mut holders = Holders { bag: Some(bag(1, 0, &[2, 7, 10])), ..Holders::default() };
    let settle = |holders: &mut Holders, terms| {
        entered(|books| {
            holders.take_and_update(books, terms)?;
            holders.move_and_give(books, terms)
        })
    };
    let terms = Terms { take: potions(3), give: potions(14), ..Terms::default() };
    assert_eq!(settle(&mut holders, &terms), Ok(vec![2, 1, 4, 10]));
    assert_eq!(stacks(holders.bag.as_ref().unwrap()), [(11, 10), (12, 10), (100, 10)]);
    let more = Terms { give: potions(1), ..Terms::default() };
    assert_eq!(settle(&mut holders, &more), Err(Code::InventoryFull));
}

#[test]
fn what_is_worn_is_confiscated_last() {
    let mut bag = bag(1, 0, &[1, 4]);
    bag.put_on(10, "belt").unwrap();
    assert_eq!(entered(|books| bag.confiscate(books, "potion", 3, 0)), Ok(vec![3]));
    assert_eq!(entered(|books| bag.confiscate(books, "potion", 2, 0)), Ok(vec![1, 1]));
    assert_eq!(stacks(&bag), []);
}

#[test]
fn in_a_swap_a_whole_stack_keeps_its_id_and_what_leaves_makes_room() {
    let mut bags = [bag(1, 0, &[10, 10, 10]), bag(2, 5, &[10, 10, 4])];
    let terms = [(10, 10, 0), (22, 4, 5)].map(|(stack, count, gold)| Propose {
        portions: vec![OfferedPortion { stack, count, stack_max: STACK_MAX, revision: 0 }],
        gold,
        partner: 0,
    });
    assert_eq!(entered(|books| trade::swap(books, &mut bags, &terms)), Ok(vec![10, 4, 5]));
    assert_eq!((stacks(&bags[0])[2], bags[0].gold), ((22, 4), 5));
    assert_eq!((stacks(&bags[1])[2], bags[1].gold), ((10, 10), 0));
}

/// Runs a faulty rule on a bag of 5 gold and 2 potions, and gives the error that stops its commit.
fn fault_of(rule: impl FnOnce(&mut Books, &mut Bag)) -> String {
    let (before, mut after, mut new_id) = (bag(1, 5, &[2]), bag(1, 5, &[2]), |_| 100);
    let (mut books, mut balance) = (Books::open(&mut new_id), Balance::default());
    rule(&mut books, &mut after);
    let checked = books.close().and_then(|entries| {
        entries.iter().for_each(|entry| balance.note_entry(entry));
        balance.note_bag(&before, &after)?;
        balance.check()
    });
    checked.unwrap_err().to_string()
}

#[test]
fn books_that_do_not_balance_are_an_error() {
    type Rule = fn(&mut Books, &mut Bag);
    let cases: [(Rule, &str); 6] = [
        (|books, bag| drop(bag.take_gold(books, 5)), "5 goods were taken and not delivered"),
        (
            |books, bag| {
                let mut taken = bag.take_gold(books, 1).unwrap();
                books.deliver(&mut taken, 2, Account::default(), None);
            },
            "delivered that were not taken",
        ),
        (|_, bag| bag.gold = -1, "negative gold"),
        (|_, bag| bag.stacks[0].count = 0, "a stack of less than 1"),
        (|_, bag| bag.stacks[0].count += 1, "differ from the ledger by 1"),
        (
            // The heap is never stored.
            |books, bag| {
                let taken = bag.take(books, 10, 2).unwrap();
                loot::put_down(books, taken, &Heap::default());
            },
            "differ from the ledger by -2",
        ),
    ];
    for (rule, expected) in cases {
        let fault = fault_of(rule);
        assert!(fault.contains(expected), "{fault}");
    }
}

#[test]
fn loot_is_the_killers_and_its_partys_then_anyones_then_gone() {
    let terms = Heap { reserved_for: 1, reserved_until_ms: 10, expires_ms: 20, ..Heap::default() };
    let heap = Heap { quantity: 1, ..terms };
    let party = [1, 2].map(|character| Member { character, ..Member::default() });
    for (taker, party, time_ms, ruling) in [
        (1, &[][..], 0, Ok(())),
        (2, &party, 0, Ok(())),
        (2, &[], 9, Err(Code::Reserved)),
        (2, &[], 10, Ok(())),
        (1, &[], 20, Err(Code::NoTarget)),
    ] {
        assert_eq!(loot::check_taking(&heap, taker, party, time_ms), ruling);
    }
}

#[test]
fn a_party_fills_passes_its_lead_on_and_dissolves() {
    let mut company = Company::default();
    let members = |it: &Company| Vec::from_iter(it.party_of(2).iter().map(|it| it.character));
    (2..=4).try_for_each(|guest| company.invite(1, "Ada".into(), guest, 3, 0).map(drop)).unwrap();
    let answers = [2, 3, 4].map(|guest| company.accept(guest, String::new(), 1, 3, 0, || 7));
    assert_eq!(
        (answers, members(&company)),
        ([Ok(()), Ok(()), Err(Code::PartyFull)], vec![1, 2, 3])
    );
    assert_eq!(company.dismiss(2, 3, 0), Err(Code::NotLeader));
    company.dismiss(1, 1, 0).unwrap();
    assert_eq!(members(&company), [2, 3]);
    company.dismiss(2, 3, 0).unwrap();
    assert_eq!(company, Company::default());
}
