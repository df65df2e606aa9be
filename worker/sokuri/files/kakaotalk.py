"""KakaoTalk exports from Windows, macOS, Android and iOS, in Korean or English."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sokuri.files.rows import Fault, Parsed
from sokuri.files.source import UNREADABLE, is_readable
from sokuri.files.timestamps import BETWEEN, DATE, TIME, to_iso
from sokuri_schemas import limits

MACOS_COLUMNS = {"date", "user", "message"}

_STAMP = rf"{DATE}{BETWEEN}{TIME}"
_PHONE_MESSAGE = re.compile(rf"(?P<time>{_STAMP}), (?P<speaker>.+?) :(?: |$)(?P<text>.*)")
_PHONE_NOTICE = re.compile(rf"(?P<time>{_STAMP})[,:] .*")
_PHONE_DAY = re.compile(rf"{DATE}(?:{BETWEEN}{TIME})?")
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
_ANY_TIME = "9999"
_BOTS = ("오픈채팅봇", "방장봇")


def is_export(lines: list[str]) -> bool:
    """Judged by message lines, since people cut the header off."""
    lines = [_tidy(line[:300]) for line in lines if line.strip()]
    if any(_SAVED.match(line) for line in lines[:3]) and _TITLE.fullmatch(lines[0]):
        return True
    count = sum(bool(_PHONE_MESSAGE.match(line) or _WINDOWS_MESSAGE.match(line)) for line in lines)
    return count * 2 > len(lines) or (count * 10 >= len(lines) > 0 and _starts_entry(lines[0]))


def _starts_entry(line: str) -> bool:
    patterns = (_PHONE_NOTICE, _PHONE_DAY, _WINDOWS_MESSAGE, _WINDOWS_DAY)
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
    text = _tidy(text)
    return bool(
        _PLACEHOLDER.fullmatch(text)
        or _NOTICE.fullmatch(text)
        or text.startswith(f"{bubble.get('speaker')} invited ")
    )


def _tidy(line: str) -> str:
    return unicodedata.normalize("NFC", line).replace("\xa0", " ").rstrip().removeprefix("\ufeff")


@dataclass
class _Bubble:
    line: int
    speaker: str
    timestamp: str
    parts: list[str]
    size: int = 0

    def add(self, line: str) -> None:
        if self.size <= limits.RECORD_BYTES:  # past that it is refused anyway
            self.parts.append(line)
            self.size += len(line) + 1

    def drop_title(self) -> bool:
        """Exports that were joined have the next one's title under a bubble."""
        has_title = len(self.parts) > 1 and _TITLE.fullmatch(self.parts[-1]) is not None
        if has_title:
            self.parts.pop()
        return has_title

    def drop_dividers(self, next_time: str) -> None:
        """A date on a line of its own is a divider only if it falls between two entries."""
        while len(self.parts) > 1 and (not (last := self.parts[-1]) or _PHONE_DAY.fullmatch(last)):
            if last and not self.timestamp[:10] <= to_iso(last)[:10] <= next_time[:10]:
                break
            self.parts.pop()

    def as_row(self) -> tuple[int, dict[str, str] | Fault]:
        row = {"text": "\n".join(self.parts), "speaker": self.speaker}
        if self.timestamp:
            row["timestamp"] = self.timestamp
        return self.line, row if is_readable(row["text"] + self.speaker) else Fault(UNREADABLE)


def _bubbles(lines: Iterator[tuple[int, str]]) -> Parsed:
    """A line that starts nothing else belongs to the bubble above it."""
    is_phone = is_windows = True  # settled by the first bubble, so that a pasted log stays text
    day = ""
    bubble: _Bubble | None = None
    for number, written in lines:
        line = _tidy(written)
        following, time = None, _ANY_TIME
        if is_phone and (found := _PHONE_MESSAGE.fullmatch(line)):
            is_windows, time = False, to_iso(found["time"])
            following = _Bubble(number, found["speaker"], time, [found["text"]])
        elif is_windows and (found := _WINDOWS_MESSAGE.fullmatch(line)):
            is_phone, time = False, day and to_iso(f"{day} {found['time']}")
            following = _Bubble(number, found["speaker"], time, [found["text"]])
        elif is_windows and (found := _WINDOWS_DAY.fullmatch(line)):
            day = found[1]
        elif is_phone and (found := _PHONE_NOTICE.fullmatch(line)):
            time = to_iso(found["time"])
        elif bubble and not (
            _NOTICE.fullmatch(line)
            or (is_windows and _INVITATION.fullmatch(line))
            or (_SAVED.match(line) and bubble.drop_title())
        ):
            bubble.add(line)
            continue
        if bubble:
            if is_phone:
                bubble.drop_dividers(time)
            yield bubble.as_row()
        bubble = following
    if bubble:
        yield bubble.as_row()
