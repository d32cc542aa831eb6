"""Seeded damage to a parsed file: values are dropped, swapped, repeated, wrapped and replaced by odd ones."""

import copy

ODD = [
    *(None, True, False, 0, -1, 1, 0.5, 1e308, 10**30, float("inf"), float("nan"), [], {}, [{}], [[]], [None]),
    *("", " ", "\0", "\ud800", "\udcff", "é😀\u202e", "\n", "a" * 300, "9" * 5000, "٣", "/", "..", "~x", "**", "/\0"),
    *("${a}", "${", "$${a}", "${A}${b}", "[", "(", "\\", "http://[", "http://a:b", "\x1b[31m", "]]>", "<b>", "con"),
]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def damaged(sample, random, most=3):
    """A copy with up to `most` changes."""
    sample = copy.deepcopy(sample)
    for _ in range(random.randint(1, most)):
        if spots := list(places(sample)):
            _change(*random.choice(spots), spots, random)
    return sample


def _change(node, key, spots, random):
    other, other_key = random.choice(spots)
    namesakes = [owner[name] for owner, name in spots if name == key]
    match random.randrange(8):
        case 0:
            del node[key]
        case 1:
            node[key] = copy.deepcopy(other[other_key])
        case 2:
            node[key] = copy.deepcopy(random.choice(namesakes))
        case 3 if isinstance(node, list):
            node.insert(key, copy.deepcopy(node[key]))
        case 3:
            node[random.choice([str(other_key), str(random.choice(ODD))])] = node.pop(key)
        case 4:
            node[key] = random.choice([[node[key]], {str(other_key): node[key]}])
        case 5 if isinstance(node[key], str):
            node[key] += str(random.choice(ODD))
        case _:
            node[key] = copy.deepcopy(random.choice(ODD))
