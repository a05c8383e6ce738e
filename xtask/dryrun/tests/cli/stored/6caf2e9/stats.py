def counts(words):
    return {word: words.count(word) for word in words}


def evens(numbers):
    print("looking at", len(numbers))
    return {number for number in numbers if number % 2 == 0}


class Pair:
    def __init__(self, low, high):
        self.low, self.high = low, high

    def __repr__(self):
        return f"Pair({self.low}..{self.high})"


def span(numbers):
    if not numbers:
        raise ValueError("no numbers")
    return Pair(min(numbers), max(numbers))
