"""KakaoTalk exports from Windows, macOS, Android and iOS, in Korean or English."""

import re
from collections.abc import Iterator
from typing import Any

from sokuri_schemas import limits

from sokuri.files.rows import Fault, Parsed
from sokuri.files.source import UNREADABLE, is_readable
from sokuri.files.timestamps import BETWEEN, DATE, TIME, to_iso

MACOS_HEADER = re.compile(r'\s*"?Date"?[,;\t]"?User"?[,;\t]"?Message"?\s*$', re.MULTILINE | re.I)

_STAMP = rf"{DATE}{BETWEEN}{TIME}"
_PHONE_MESSAGE = re.compile(rf"(?P<time>{_STAMP}), (?P<speaker>.+?) :(?: |$)(?P<text>.*)")
_PHONE_OTHER = re.compile(rf"{_STAMP}(?:[,:] .*|\s*)|(?=.*(?:요일|day,)){DATE}\s*")
_WINDOWS_MESSAGE = re.compile(rf"\[(?P<speaker>.+?)\] \[(?P<time>{TIME})\](?: |$)(?P<text>.*)")
_WINDOWS_DAY = re.compile(rf"-{{5,}} ?({DATE}) ?-{{5,}}\s*")
_SAVED = re.compile(r"(?:저장한 날짜|Date Saved) ?: .*")
_TITLE = re.compile(r".*(?:카카오톡 대화|KakaoTalk Chats).*|Talk_\d{4}.*\.txt")

_NOTICE = re.compile(
    r".{1,100}님이 (?:들어왔|나갔|(?:부?방장|관리자)[이가] 되었|부방장에서 해제되었)습니다\."
    r"(?:.{0,40}운영정책.*)?"
    r"|.+님을 (?:초대했|초대하였|내보냈)습니다\."
    r"|방장이 .+님으로 변경되었습니다\."
    r"|채팅방 관리자가 메시지를 가렸습니다\.|삭제된 메시지입니다\.|메시지가 삭제되었습니다\."
    r"|운영정책을 위반한 메시지로 신고 접수 시 .*"
    r"|.{1,100} (?:joined|left|has been removed from) this chatroom\."
    r"|This message was deleted\."
)
# "I invited Mina." is also a sentence, so it counts only where a notice could stand.
_INVITATION = re.compile(r"(?!(?:I|We|You|He|She|They) ).{1,40} invited .+\.")
_PLACEHOLDER = re.compile(
    r"사진(?: \d+장)?|동영상|\(?이모티콘\)?|음성메시지|<(?:사진|동영상) 읽지 않음>"
    r"|(?:파일|File|샵검색|톡게시판 '[^']+'): (?s:.+)"
    r"|(?:보이스톡|페이스톡) ?(?:해요|취소|부재중|응답없음|\d+(?::\d\d)+)\.?"
    r"|Photo|\d+ photos|Video|\(emoticon\)|Emoticons?|Voice Note"
    r"|[\w-]+\.(?:jpe?g|png|gif|webp|heic|mp4|mov|m4a)"
)
_STICKER = re.compile(r"^\((?:이모티콘|emoticon)\) ")
_BOTS = ("오픈채팅봇", "방장봇")


def is_export(lines: list[str]) -> bool:
    """Judged by message lines, since people cut the header off."""
    lines = [line[:300] for line in lines if line.strip()]
    if any(_SAVED.match(line) for line in lines[:3]) and _TITLE.fullmatch(lines[0]):
        return True
    count = sum(bool(_PHONE_MESSAGE.match(line) or _WINDOWS_MESSAGE.match(line)) for line in lines)
    return count > 0 and (count * 4 >= len(lines) or _starts_entry(lines[0]))


def _starts_entry(line: str) -> bool:
    patterns = (_PHONE_MESSAGE, _PHONE_OTHER, _WINDOWS_MESSAGE, _WINDOWS_DAY)
    return any(pattern.fullmatch(line) for pattern in patterns)


def read_export(lines: Iterator[tuple[int, str]]) -> Parsed:
    return utterances(_bubbles(lines))


def utterances(bubbles: Parsed) -> Parsed:
    """Leaves out notices, bots, and what stands in for a photo, a file or a call."""
    for place, bubble in bubbles:
        if not isinstance(bubble, Fault):
            text = bubble["text"] = _STICKER.sub("", bubble["text"]).strip()
            if not text or bubble.get("speaker") in _BOTS or _is_no_utterance(text, bubble):
                continue
        yield place, bubble


def _is_no_utterance(text: str, bubble: dict[str, Any]) -> bool:
    return bool(
        _PLACEHOLDER.fullmatch(text)
        or _NOTICE.fullmatch(text)
        or text.startswith(f"{bubble.get('speaker')} invited ")
    )


def _bubbles(lines: Iterator[tuple[int, str]]) -> Parsed:
    """A line that starts nothing else belongs to the bubble above it."""
    layout: re.Pattern[str] | None = None  # fixed by the first bubble, so a pasted log stays text
    day, start, size = "", 0, 0
    bubble: dict[str, str] = {}
    parts: list[str] = []
    for number, line in lines:
        if layout:
            found = layout.fullmatch(line)
        else:
            found = _PHONE_MESSAGE.fullmatch(line) or _WINDOWS_MESSAGE.fullmatch(line)
        divider = None if found or layout is _PHONE_MESSAGE else _WINDOWS_DAY.fullmatch(line)
        if not (found or divider or _ends_bubble(line, layout)):
            size += len(line) + 1
            if parts and size - len(line) <= limits.RECORD_BYTES:  # past that it is refused anyway
                parts.append(line)
            continue
        if parts:
            yield start, _joined(bubble, parts)
        parts = []
        if divider:
            day = divider[1]
        elif found:
            layout, start, size, parts = found.re, number, 0, [found["text"]]
            bubble = {"speaker": found["speaker"]}
            if layout is _PHONE_MESSAGE:
                bubble["timestamp"] = to_iso(found["time"])
            elif day:
                bubble["timestamp"] = to_iso(f"{day} {found['time']}")
    if parts:
        yield start, _joined(bubble, parts)


def _ends_bubble(line: str, layout: re.Pattern[str] | None) -> bool:
    if _SAVED.match(line) or _TITLE.fullmatch(line):
        return True
    if layout is _PHONE_MESSAGE:
        return bool(_PHONE_OTHER.fullmatch(line) or _NOTICE.fullmatch(line.strip()))
    return bool(_NOTICE.fullmatch(line.strip()) or _INVITATION.fullmatch(line.strip()))


def _joined(bubble: dict[str, str], parts: list[str]) -> dict[str, str] | Fault:
    text = "\n".join(parts)
    return {"text": text, **bubble} if is_readable(text + bubble["speaker"]) else Fault(UNREADABLE)
