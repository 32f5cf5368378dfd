"""Reads parts of framewhy's JSON answers."""


def tag_list(answer):
    return [finding["tag"] for finding in answer["findings"]]


def tags(answer):
    return set(tag_list(answer))
