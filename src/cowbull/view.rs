//! What the game says, to a person or as JSON.

use super::guess;
use super::options::Game;
use super::plural::count;
use super::score::{Animal, Score};

pub(super) enum Event<'a> {
    Start,
    Prompt { turn: usize },
    Mistake(&'a str),
    Scored { score: &'a Score, turn: usize },
    Won { turn: usize },
    Lost,
    Quit,
}

pub(super) fn json(event: Event<'_>, _: &Game) -> String {
    match event {
        Event::Mistake(mistake) => format!("{{\"error\": {}}}\n", serde_json::Value::from(mistake)),
        Event::Scored { score, .. } => {
            let objects: Vec<String> =
                score.digits.iter().map(|(analysis, _)| analysis.get_object()).collect();
            format!(
                "{{\"bulls\": {}, \"cows\": {}, \"analysis\": [{}]}}\n",
                score.count(Animal::Bull),
                score.count(Animal::Cow),
                objects.join(", ")
            )
        }
        _ => String::new(),
    }
}

pub(super) fn console(event: Event<'_>, game: &Game) -> String {
    let ending = |opening: &str| {
        format!(
            "\n{opening} The secret was {}.\nRepeat this game with: {}\n",
            game.secret, game.command
        )
    };
    match event {
        Event::Start => introduction(game),
        Event::Prompt { turn } => format!("\nGuess {turn} of {}> ", game.guesses),
        Event::Mistake(mistake) => format!("Try again: {mistake}. That cost no turn.\n"),
        Event::Scored { score, turn } => scored(score, game.guesses - turn),
        Event::Won { turn } => ending(&format!("You won in {}!", count(turn, "guess"))),
        Event::Lost => ending("You are out of guesses."),
        Event::Quit => ending("Good bye."),
    }
}

fn introduction(game: &Game) -> String {
    format!(
        "Cows and bulls\n\
         The secret has {} from {}; digits may repeat. You have {}.\n\
         A bull is a digit in the right place. A cow is in the secret, but elsewhere.\n\
         {}Type a guess, or q to quit.\n",
        count(game.secret.len(), "digit"),
        guess::range(game.secret.word_type()),
        count(game.guesses, "guess"),
        if game.classic { "Each digit of the secret counts once.\n" } else { "" },
    )
}

fn scored(score: &Score, left: usize) -> String {
    let mut text = String::new();
    for (analysis, animal) in &score.digits {
        let verdict = match animal {
            Animal::Bull => "bull: in the right place",
            Animal::Cow => "cow:  in the wrong place",
            Animal::Neither if analysis.in_word => "already counted",
            Animal::Neither => "not in the secret",
        };
        let repeats = if analysis.multiple { " (the secret has it more than once)" } else { "" };
        text += &format!("  {}  {verdict}{repeats}\n", analysis.digit);
    }
    let (bulls, cows) =
        (count(score.count(Animal::Bull), "bull"), count(score.count(Animal::Cow), "cow"));
    text + &format!("{bulls}, {cows}. {} left.\n", count(left, "guess"))
}
