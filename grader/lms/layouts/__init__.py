"""How each kind of download names its files. Each layout has `recognises` and `sort`."""

from dataclasses import dataclass, field

from grader.model.people import SetAside, Submission


@dataclass
class Sorted:
    """A download's entries, by student. Ids are not yet safe or unique."""

    submissions: list[Submission] = field(default_factory=list)
    set_aside: list[SetAside] = field(default_factory=list)
