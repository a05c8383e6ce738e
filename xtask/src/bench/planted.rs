//! Mistakes of the kind that students make, to be planted in the reference 2048.

/// What a piece of the reference becomes. `WHERE` limits a mistake to one direction, line or size.
type Mistake = (&'static str, &'static str);

const MERGE: &str = "next + 1 < count && tile == tiles[next + 1]";
const LINES: &str = "int line = 0; line < SIZE;";
const ACROSS: &str = "column + 1 < SIZE && canMove";
const DOWN: &str = "row + 1 < SIZE && canMove";
const WIN: &str = "board[row][column] == 2048";
const SCAN: &str = "scanf(\"%d\", &board[count / SIZE][count % SIZE]) == 1";

const MOVING: [Mistake; 12] = [
    (
        "result[placed++] = tile;",
        "if (WHERE && placed && result[placed - 1] == tile) result[placed - 1] *= 2, gain += 2 * tile; else result[placed++] = tile;",
    ),
    (
        MERGE,
        "next + 1 < count && tile == tiles[next + 1] && !(WHERE && next + 2 < count && tile == tiles[next + 2] && (count - next) % 2)",
    ),
    (MERGE, "next + 1 < count && tile == tiles[next + 1] && !(WHERE && next + 2 == SIZE)"),
    (MERGE, "next + 1 < count && tile == tiles[next + 1] && !(WHERE && next != placed)"),
    ("gain += tile;", "gain = WHERE ? tile : gain + tile;"),
    ("gain += tile;", "gain += WHERE ? tile / 2 : tile;"),
    ("if (tile != 0) {", "if (tile != 0 && !(WHERE && depth == SIZE - 1)) {"),
    ("changed = 1;", "changed |= !(WHERE);"),
    ("changed = 1;", "changed |= !(WHERE && gain > 0 && count == SIZE);"),
    ("int count = 0;", "int count = 0; changed |= WHERE;"),
    ("int count = 0;", "int count = 0; changed &= !(WHERE && line > 0);"),
    ("*target = result[depth];", "if (!(WHERE) || depth < SIZE - 1) *target = result[depth];"),
];

const PLACES: [&str; 4] = [
    "(towards == LEFT && line == 3)",
    "(towards == RIGHT && SIZE == 10)",
    "(towards == UP && line == 1)",
    "(towards == DOWN && SIZE == 5)",
];

const OTHERS: [Mistake; 40] = [
    (LINES, "int line = 0; line < SIZE && line < 4;"),
    (LINES, "int line = towards == UP && SIZE == 2; line < SIZE;"),
    ("SIZE - 1 - depth][line]", "(SIZE > 4 ? 3 + SIZE - depth : SIZE - 1 - depth) % SIZE][line]"),
    (MERGE, "next + 1 < count && tile == tiles[next + 1] && tile % 2 == 0"),
    (MERGE, "next + 1 < count && tile == tiles[next + 1] && tile < 2048"),
    (MERGE, "next + 1 < count && (short)tile == (short)tiles[next + 1]"),
    ("return changed ? gain : ILLEGAL_MOVE;", "return gain ? gain : ILLEGAL_MOVE;"),
    ("if (tile != 0) {", "if (tile > 1) {"),
    ("*target != result[depth]", "(short)*target != result[depth]"),
    (ACROSS, "column + 2 < SIZE && canMove"),
    (ACROSS, "column + 1 < SIZE && row + 1 < SIZE && canMove"),
    (ACROSS, "column + 1 < SIZE && !(row == 2 && column == 1) && canMove"),
    (ACROSS, "column + 1 < SIZE && row < 4 && canMove"),
    (ACROSS, "row * SIZE + column + 1 < SIZE * SIZE && canMove"),
    (DOWN, "row + 2 < SIZE && canMove"),
    (DOWN, "row + 1 < SIZE && column > 0 && canMove"),
    (DOWN, "row + 1 < SIZE && column + 1 < SIZE && canMove"),
    (
        "board[row + 1][column])) {",
        "board[row + 1][column]) || (row == 0 && board[0][column] && board[0][column] == board[SIZE - 1][column])) {",
    ),
    ("return first != second;", "return 1;"),
    ("return first != second;", "return 0;"),
    ("return first == second;", "return 0;"),
    (
        "int gameOver(int board[SIZE][SIZE]) {",
        "int gameOver(int board[SIZE][SIZE]) { if (board[1][1] == 2048) return 1;",
    ),
    (WIN, "board[row][column] >= 2048"),
    (WIN, "board[row][column] & 2048"),
    (WIN, "board[row][column] == 2048 && row < SIZE - 1"),
    (WIN, "board[row][column] == 2048 && column > 0"),
    (WIN, "board[row][column] == 2048 && column < 4"),
    (WIN, "board[row][row] == 2048"),
    ("\"%5d \"", "\" %4d \""),
    ("\"%5d \"", "\"%5hd \""),
    ("printRule('+', \"------\");", "puts(\"+------------------------+\");"),
    ("printRule('|', \"      \");", "puts(\"|                        |\");"),
    ("if (row > 0) {", "if (row > 0 && row < 4) {"),
    (SCAN, "scanf(\"%i\", &board[count / SIZE][count % SIZE]) == 1"),
    (SCAN, "scanf(\"%d\", &board[count / SIZE][count % SIZE]) != EOF"),
    (SCAN, "scanf(\"%d%*c\", &board[count / SIZE][count % SIZE]) == 1"),
    (SCAN, "scanf(\"%d\", &board[count % SIZE][count / SIZE]) == 1"),
    ("count < SIZE * SIZE && scanf", "count < SIZE * SIZE && count < 16 && scanf"),
    ("    return count;", "    return SIZE * SIZE;"),
    ("    return count;", "    return count < SIZE * SIZE ? count / SIZE * SIZE : count;"),
];

/// Each mistake, and the reference with it planted.
pub fn all(reference: &str) -> Vec<(String, String)> {
    let moving = MOVING
        .iter()
        .flat_map(|(old, new)| PLACES.map(|place| (*old, new.replace("WHERE", place))));
    let mistakes = moving.chain(OTHERS.map(|(old, new)| (old, new.to_owned())));
    mistakes.map(|(old, new)| (new.clone(), reference.replacen(old, &new, 1))).collect()
}
