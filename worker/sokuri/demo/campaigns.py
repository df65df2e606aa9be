"""Model-written campaigns on the border of spam, which give the review page something to show."""

from sokuri.demo.stage import Record, samples

_NAMES = ("김하늘", "이도윤", "박서아", "최민준", "정유나", "한지호")


def borderline_campaigns() -> list[list[Record]]:
    """The copies of each campaign, as a sender would personalise them. Their sizes differ."""
    return [
        [
            {
                "id": f"campaign-{number}-{copy}",
                "sender": template["sender"],
                "text": template["text"].format(name=name, n=3 + copy % len(_NAMES)),
            }
            for copy, name in enumerate(_NAMES * (1 + number * 3 % 7))
        ]
        for number, template in enumerate(samples("borderline"))
    ]
