//! Reading a tracer's marks.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MarkKind {
    Opens,
    /// As `Opens`, for the value of a test's call.
    Returns,
    Closes,
    AtEnd,
    Failed,
    Exit,
    Stored,
    Counted,
}

#[derive(Debug)]
pub struct Mark {
    pub kind: MarkKind,
    /// Where it stood, in the output without marks.
    pub offset: usize,
    /// How much of the input had been used, or for `Counted` how often its site ran.
    pub position: Option<usize>,
    pub format: Vec<u8>,
    pub sites: Vec<String>,
}

/// Leaves the output as the program would have printed it.
pub fn take_marks(output: &mut Vec<u8>) -> Vec<Mark> {
    let (all, mut marks) = (std::mem::take(output), Vec::new());
    let mut pieces = all.split(|&byte| byte == 0x1e);
    output.extend(pieces.next().unwrap_or_default());
    for piece in pieces {
        let end = memchr::memchr(0x1f, piece);
        match end.and_then(|end| Some((read(&piece[..end], output.len())?, end))) {
            Some((mark, end)) => {
                marks.push(mark);
                output.extend(&piece[end + 1..]);
            }
            None => output.extend([0x1e].iter().chain(piece)),
        }
    }
    marks
}

fn read(text: &[u8], offset: usize) -> Option<Mark> {
    let mut fields = text.split(|&byte| byte == 0x1d);
    let kind = match fields.next()? {
        b"o" => MarkKind::Opens,
        b"r" => MarkKind::Returns,
        b"c" => MarkKind::Closes,
        b"e" => MarkKind::AtEnd,
        b"f" => MarkKind::Failed,
        b"s" => MarkKind::Stored,
        b"n" => MarkKind::Counted,
        b"z" => MarkKind::Exit,
        _ => return None,
    };
    let mut next = || fields.next().unwrap_or_default();
    let position = String::from_utf8_lossy(next()).parse().ok();
    let (format, sites) = (next().into(), String::from_utf8_lossy(next()));
    let sites = sites.split('\x1c').filter(|site| !site.is_empty() && !site.contains('\n'));
    Some(Mark { kind, offset, position, format, sites: sites.take(64).map(String::from).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_come_out_and_the_programs_own_separators_stay() {
        let mut output = b"a\x1eo\x1d3\x1d\x1dp.c:4\x1cp.c:9\x1fb\x1ex\x1f\x1ec\x1f\x1e".to_vec();
        let marks = take_marks(&mut output);
        assert_eq!(output, b"ab\x1ex\x1f\x1e");
        assert_eq!(Vec::from_iter(marks.iter().map(|mark| mark.offset)), [1, 5]);
        assert_eq!((marks[0].position, &marks[0].sites[1][..]), (Some(3), "p.c:9"));
    }
}
