//! Seeded property tests of the rules.

use dryrun_games::game2048::{Board, GlibcRandom};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

type Move = fn(&mut Board) -> Option<i64>;
const MOVES: [Move; 4] = [Board::move_left, Board::move_up, Board::move_right, Board::move_down];

fn board_of(size: usize, tiles: &[i64]) -> Board {
    let text: String = tiles.iter().map(|tile| format!("{tile} ")).collect();
    let mut board = Board::new(size).unwrap();
    assert_eq!(board.read_board(&mut text.as_bytes()).unwrap(), tiles.len());
    board
}

fn random_boards() -> impl Iterator<Item = Board> {
    let mut random = ChaCha8Rng::seed_from_u64(2048);
    let values = [2, 4, 0, 8, 3, -2, 6, 16, 100];
    (0..3000).map(move |_| {
        let size = 2 + random.next_u32() as usize % 5;
        let variety = 1 + random.next_u32() as usize % values.len();
        let tiles: Vec<_> =
            (0..size * size).map(|_| values[random.next_u32() as usize % variety]).collect();
        board_of(size, &tiles)
    })
}

fn clockwise(board: &Board) -> Board {
    let size = board.size();
    let tiles: Vec<_> =
        (0..size * size).map(|i| board.tiles()[(size - 1 - i % size) * size + i / size]).collect();
    board_of(size, &tiles)
}

#[test]
fn a_move_keeps_the_sum_and_is_legal_only_if_it_changes_the_board() {
    for board in random_boards() {
        for make_move in MOVES {
            let mut moved = board.clone();
            assert_eq!(make_move(&mut moved).is_some(), moved != board, "{board:?}");
            assert_eq!(moved.tiles().iter().sum::<i64>(), board.tiles().iter().sum::<i64>());
        }
    }
}

#[test]
fn moving_left_halves_each_run_of_equal_tiles() {
    for board in random_boards() {
        let (mut expected, mut gain) = (Vec::new(), 0);
        for row in board.tiles().chunks(board.size()) {
            let tiles: Vec<_> = row.iter().copied().filter(|&tile| tile != 0).collect();
            let pairs: Vec<_> =
                tiles.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(2)).collect();
            gain +=
                pairs.iter().filter(|pair| pair.len() == 2).map(|pair| pair[0] * 2).sum::<i64>();
            expected.extend(
                (0..board.size()).map(|i| pairs.get(i).map_or(0, |pair| pair.iter().sum::<i64>())),
            );
        }
        let mut moved = board.clone();
        assert_eq!(moved.move_left().unwrap_or(0), gain, "{board:?}");
        assert_eq!(moved.tiles(), expected);
    }
}

#[test]
fn the_four_moves_are_rotations_of_each_other() {
    for board in random_boards() {
        for index in 0..4 {
            let (mut plain, mut turned) = (board.clone(), clockwise(&board));
            assert_eq!(MOVES[index](&mut plain), MOVES[(index + 1) % 4](&mut turned));
            assert_eq!(clockwise(&plain), turned);
        }
    }
}

#[test]
fn the_game_is_over_exactly_when_no_move_is_legal() {
    let mut over = 0;
    for board in random_boards().chain([Board::new(4).unwrap()]) {
        let stuck = MOVES.iter().all(|make_move| make_move(&mut board.clone()).is_none());
        assert_eq!(board.game_over(), stuck, "{board:?}");
        over += usize::from(stuck);
    }
    assert!(over > 10, "the boards must include finished games");
}

#[test]
fn a_new_tile_is_a_two_or_a_four_on_one_vacant_square() {
    let mut random = GlibcRandom::new(5);
    for board in random_boards() {
        let mut after = board.clone();
        after.add_tile(&mut random);
        let changes: Vec<_> =
            board.tiles().iter().zip(after.tiles()).filter(|(a, b)| a != b).collect();
        match board.tiles().contains(&0) {
            true => assert!(matches!(changes[..], [(0, 2 | 4)]), "{changes:?}"),
            false => assert!(changes.is_empty()),
        }
    }
}

#[test]
fn random_numbers_are_glibcs() {
    for (seed, expected) in [(0, [1804289383, 846930886]), (1399537570, [296523637, 1114470429])] {
        let mut random = GlibcRandom::new(seed);
        assert_eq!([random.rand(), random.rand()], expected);
    }
}
