//! Edge cases, with the results that python_digits 2.0 gives.

use dryrun_games::digits::{Digit, DigitWord, Error, HexDigit, WordType::*};

#[test]
fn a_digit_is_read_as_python_reads_an_integer() {
    for text in ["7", " 7 ", "07", "+7", "0_7", "\t7\n", "٧", "７"] {
        assert_eq!(text.parse::<Digit>().unwrap(), 7, "{text:?}");
    }
    assert_eq!("-0".parse::<Digit>().unwrap(), 0);
    for text in
        ["22", "-1", "a", "", "+", "_7", "7_", "0__7", "+ 7", "7.0", "²", "99999999999999999999"]
    {
        assert_eq!(text.parse::<Digit>(), Err(Error::NotADigit(text.into())));
    }
}

#[test]
fn a_hex_digit_is_one_character_after_an_optional_prefix() {
    for text in ["f", "F", "0xF", "0xf"] {
        assert_eq!(text.parse::<HexDigit>().unwrap(), 15);
    }
    for text in ["10", "0XF", "g", "", "0x", " f", "+1", "0x10", "٧"] {
        assert_eq!(text.parse::<HexDigit>(), Err(Error::NotAHexDigit(text.into())));
    }
    assert!(HexDigit::new(16).is_err() && HexDigit::new(-1).is_err());
}

#[test]
fn digits_mix_with_each_other_and_with_integers() {
    let (seven, twelve) = (Digit::new(7).unwrap(), HexDigit::new(12).unwrap());
    assert_eq!(
        [seven - twelve, twelve / seven, twelve % 5, 20_i64 - seven, -seven],
        [-5, 1, 2, 13, -7]
    );
    assert!(seven < twelve && seven == HexDigit::new(7).unwrap() && 8 > seven);
}

#[test]
fn load_refuses_what_is_not_a_list_of_digits_and_keeps_the_word() {
    let mut word = DigitWord::default();
    word.load(r#"[1, "2", true]"#).unwrap();
    for json in ["{}", "null", "1.0", "[1.0]", "[null]", "[[1]]", "[10]", r#"["a"]"#, "[1,"] {
        assert!(word.load(json).is_err(), "{json}");
    }
    assert_eq!(word.dump(), "[1, 2, 1]");
}

#[test]
fn only_words_of_one_length_and_type_compare() {
    let word = DigitWord::new(Decimal, [1, 2]).unwrap();
    assert_eq!(word.compare(&DigitWord::default()), Err(Error::DifferentLengths(2, 0)));
    assert_eq!(word.compare(&DigitWord::new(Hex, [1, 2]).unwrap()), Err(Error::DifferentTypes));
    assert_eq!(DigitWord::default().compare(&DigitWord::default()), Ok(vec![]));
}
