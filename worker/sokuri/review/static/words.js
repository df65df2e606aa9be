// Everything the page says, as [English, Korean].

const plural = (n, one, many = `${one}s`) => `${n.toLocaleString()} ${n === 1 ? one : many}`;

const WORDS = {
  name: ["Sokuri", "소쿠리"],
  spam: ["Spam", "스팸"],
  blocked: ["Blocked", "차단함"],
  pairs: ["Pairs", "대화 쌍"],
  try: ["Try", "해 보기"],
  live: ["Live", "연결됨"],
  loading: ["Reading the topics…", "토픽을 읽는 중…"],
  offline: ["No answer from the server", "서버가 응답하지 않습니다"],
  noModel: ["No model yet", "아직 모델이 없습니다"],

  signIn: ["This page needs its token", "토큰이 필요합니다"],
  signInHelp: [
    "Open the address that the server printed, or paste the value of SOKURI_REVIEW__TOKEN.",
    "서버가 출력한 주소를 열거나 SOKURI_REVIEW__TOKEN 값을 붙여 넣으세요.",
  ],
  token: ["Token", "토큰"],
  open: ["Open", "열기"],
  cancel: ["Cancel", "취소"],

  copies: [(n) => plural(n, "copy", "copies"), (n) => `${n.toLocaleString()}건`],
  variants: [
    (n) => `The label also goes to ${plural(n, "variant")}`,
    (n) => `같은 라벨이 붙는 변형 ${n}개`,
  ],
  spamChance: ["spam", "스팸 확률"],
  forSpam: ["speaks for spam", "스팸의 근거"],
  forHam: ["speaks against", "정상의 근거"],
  other: ["New…", "새 분류…"],
  newCategory: ["Name the category", "분류 이름을 입력하세요"],
  newCategoryHelp: [
    "The model starts to block a new category once it has five different examples.",
    "새 분류는 서로 다른 예시가 다섯 개 모이면 차단하기 시작합니다.",
  ],
  category: ["Category", "분류"],
  label: ["Label", "라벨 붙이기"],
  upNext: ["Up next", "다음 차례"],
  allClear: ["Nothing is waiting", "모두 확인했습니다"],
  spamEmpty: [
    "Messages that the filter doubts appear here as they arrive.",
    "필터가 판단을 망설인 메시지가 생기면 여기에 나타납니다.",
  ],
  pairsEmpty: ["Pairs appear here as they are mined.", "새로 찾은 대화 쌍이 여기에 나타납니다."],

  searchHint: ["Search blocked messages by text, sender or id", "내용, 발신 번호, ID로 검색"],
  nothingFound: ["No recently blocked message matches.", "최근 차단된 메시지 중에는 없습니다."],
  release: ["Release", "차단 해제"],
  released: ["Released", "해제됨"],
  releaseQuestion: ["Deliver this message?", "이 메시지를 전달할까요?"],
  releaseHelp: [
    "Its text is labelled as not spam. The label can be undone; the delivery cannot.",
    "이 내용에 정상 라벨이 붙습니다. 라벨은 되돌릴 수 있지만 전달은 취소할 수 없습니다.",
  ],
  labelled: [(name) => `labelled: ${name}`, (name) => `라벨: ${name}`],

  query: ["Query", "질문"],
  response: ["Response", "응답"],
  score: ["score", "점수"],
  accept: ["Accept", "채택"],
  edit: ["Edit", "수정"],
  reject: ["Reject", "제외"],
  accepted: ["Accepted", "채택함"],
  edited: ["Edited", "고쳐서 채택함"],
  rejected: ["Rejected", "제외함"],

  tryHint: ["Paste a message", "메시지를 붙여 넣으세요"],
  tryHelp: [
    "This uses the workers’ current models. What you type is not stored or learned.",
    "워커가 지금 쓰는 모델로 판정합니다. 입력한 내용은 저장하거나 학습하지 않습니다.",
  ],
  spelling: ["Spelling", "맞춤법"],
  checking: ["Checking…", "검사하는 중…"],
  noEdits: ["Nothing to correct.", "고칠 곳이 없습니다."],

  yours: ["Your decisions", "내 결정"],
  noneYet: ["None yet.", "아직 없습니다."],
  undo: ["Undo", "되돌리기"],
  undone: ["Undone.", "되돌렸습니다."],
  keys: ["Keys", "단축키"],
  move: ["Next, previous", "다음, 이전"],
  search: ["Search", "검색"],
  type: ["Type", "입력"],
  leave: ["Leave the box", "입력 칸에서 나가기"],
  switchView: ["Switch view", "화면 전환"],

  "progress.learning": ["learning…", "학습 중…"],
  "progress.learned": ["learned", "학습 완료"],
  "progress.replaced": ["labelled again since", "이후 다시 라벨됨"],
  "progress.dropped": ["not in the model", "모델에 반영 안 됨"],

  "action.pass": ["Pass", "통과"],
  "action.review": ["In doubt", "의심"],
  "action.block": ["Block", "차단"],
  "stage.nb": ["naive Bayes", "나이브 베이즈"],
  "stage.ella": ["ELLA", "ELLA"],
  "stage.rule": ["a rule", "규칙"],
  "stage.label": ["a label", "라벨"],
  by: [(stage) => `by ${stage}`, (stage) => `${stage} 판정`],

  "reason.blocked_domain": ["blocked domain", "차단된 도메인"],
  "reason.blocked_sender": ["blocked sender", "차단된 발신자"],
  "reason.allowed_sender": ["allowed sender", "허용된 발신자"],
  "reason.labelled": ["this text has a label", "라벨이 붙은 문구"],
  "reason.looks_legitimate": ["looks legitimate", "정상으로 보임"],
  "reason.looks_like_spam": ["looks like spam", "스팸으로 보임"],
  "reason.padded": ["padded with harmless text", "무관한 글을 덧붙임"],
  "reason.below_block_threshold": ["not sure enough to block", "차단 기준 미달"],
  "reason.few_labels": ["the category has few labels", "분류의 라벨이 부족함"],
  "reason.delivered_category": ["a category that is delivered", "전달하도록 설정한 분류"],
  "reason.tag_only": ["blocking is off", "차단이 꺼져 있음"],
  "reason.ad_label_missing": ["no (광고) mark", "(광고) 표기 없음"],
  "reason.ad_opt_out_missing": ["no way to opt out", "수신 거부 안내 없음"],
  "reason.ad_sent_at_night": ["advert sent at night", "야간 광고"],

  "refusal.stale": [
    "Someone else decided this in the meantime. Their decision stands.",
    "그사이 다른 사람이 결정했습니다. 그 결정을 그대로 둡니다.",
  ],
  "refusal.released": ["This message has already been released.", "이미 차단을 해제한 메시지입니다."],
  "refusal.gone": ["This is too old, and is no longer kept.", "보관 기간이 지난 항목입니다."],
  "refusal.full": ["The model has no room for another category.", "분류를 더 추가할 수 없습니다."],
  "refusal.token": ["That token is not this server’s.", "토큰이 맞지 않습니다."],
  "refusal.no_model": [
    "There is no model for this yet. Start sokuri worker.",
    "아직 모델이 없습니다. sokuri worker를 실행하세요.",
  ],
  "refusal.invalid": [(why) => `That cannot be used: ${why}`, (why) => `잘못된 입력입니다: ${why}`],
  "refusal.unavailable": [(why) => `Not confirmed: ${why}`, (why) => `처리를 확인하지 못했습니다: ${why}`],
};

// The starter model's categories. Any other is shown as it was named.
const CATEGORIES = {
  ham: ["Not spam", "정상"],
  chauffeur: ["chauffeur", "대리운전"],
  election: ["election", "선거"],
  gambling: ["gambling", "도박"],
  loan: ["loan", "대출"],
  others: ["others", "기타"],
  smishing: ["smishing", "스미싱"],
  stock: ["stock", "주식"],
};

export const language =
  navigator.languages.map((tag) => tag.split("-")[0]).find((code) => ["en", "ko"].includes(code)) ?? "en";

const column = language === "ko" ? 1 : 0;

export const categoryName = (category) => CATEGORIES[category]?.[column] ?? category;

/** Typing a name as the page shows it means that category, and not a new one. */
export const categoryCalled = (name) =>
  Object.keys(CATEGORIES).find((category) => categoryName(category).toLowerCase() === name.trim().toLowerCase()) ?? name;

/** A key with no words, such as a reason from a newer model, stands for itself. */
export function say(key, value) {
  const words = WORDS[key]?.[column];
  return typeof words === "function" ? words(value) : (words ?? key.split(".").pop().replaceAll("_", " "));
}
