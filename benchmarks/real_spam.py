"""What the whole pipeline does with real junk mail: python -m benchmarks.real_spam FOLDER"""

import argparse
from collections import Counter

from triage.api import Triage

SET_ASIDE = ("dismissed", "filtered", "rejected")
UNWANTED = ("spam", "vendor_pitch")


def measure(folder: str, classifier: str) -> str:
    with Triage(":memory:", classifier=classifier) as triage:
        triage.run(folder)
        messages = list(triage.messages())
    caught = sum(each["outcome"] in SET_ASIDE or each["intent"] in UNWANTED for each in messages)
    leads = sum(each["outcome"] == "accepted" and each["intent"] == "sales" for each in messages)
    outcomes = Counter(str(each["outcome"]) for each in messages)
    unread = sum(each["outcome"] == "review" and not each["intent"] for each in messages)
    return (
        f"{caught} of {len(messages)} ({caught / len(messages):.1%}) set aside or suggested as unwanted,"
        f" {leads} accepted as sales, {unread} sent to review by a gate; {dict(outcomes)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    folder = parser.parse_args().folder
    for classifier in ("embedded", "semantic"):
        print(f"{classifier}: {measure(folder, classifier)}", flush=True)


if __name__ == "__main__":
    main()
