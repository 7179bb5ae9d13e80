"""The baseline: instructor in a thread pool, as its documentation uses it, storing nothing.

python -m benchmarks.speed.bare ROWS.jsonl PROMPT_FILE CONCURRENCY
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

import instructor
from openai import OpenAI
from pydantic import BaseModel


class Classification(BaseModel):
    summary: str
    evidence: str | None
    intent: str
    confidence: float
    other_intents: list[str]
    urgency: Literal["low", "normal", "high"]
    language: str | None
    company: str | None
    phone: str | None
    suggested_action: str | None


def main() -> None:
    rows, prompt = (Path(name).read_text(encoding="utf-8") for name in sys.argv[1:3])
    client = instructor.from_openai(OpenAI(max_retries=0, timeout=30), mode=instructor.Mode.JSON_SCHEMA)

    def classify(line: str) -> str:
        row = json.loads(line)
        answer = client.create(
            model="baseline",
            response_model=Classification,
            max_retries=1,
            messages=[
                {"role": "system", "content": prompt},
                {"role": "user", "content": f"Subject: {row['subject']}\n\n{row['message']}"},
            ],
        )
        return answer.intent

    with ThreadPoolExecutor(int(sys.argv[3])) as pool:
        print(sum(intent == "sales" for intent in pool.map(classify, rows.splitlines())))


if __name__ == "__main__":
    main()
