"""Model-written messages that no model was trained on."""

from sokuri.demo.stage import samples

SMS = samples("sms")
CHAT = samples("chat")
NEW_KIND_LABELS = samples("new_kind_labels")
NEW_KIND = [message["text"] for message in samples("new_kind")]

LOAN = (
    "(광고) 정부지원 저금리 대환대출 최대 1억 당일 승인 신용등급 무관 "
    "상담신청 무료거부 080-000-0000"
)
GREETING = "내일 봐요"


def many_sms(count, prefix="s"):
    return [{"id": f"{prefix}{n}", "text": SMS[n % len(SMS)]["text"]} for n in range(count)]


def many_chats(conversations, prefix="c"):
    """Copies of the sample conversations, interleaved."""
    names = sorted({chat["conversation"] for chat in CHAT})
    return [
        chat | {"id": f"{prefix}{n}-{chat['id']}", "conversation": f"{prefix}{n}"}
        for chat in CHAT
        for n in range(conversations)
        if chat["conversation"] == names[n % len(names)]
    ]
