"""What the simulated model says: `{a}` labels its option, `{text}`, and `{b}` labels another."""

from typing import NamedTuple


class Phrases(NamedTuple):
    # The first is the only one that a terse model uses.
    answers: tuple[str, ...]
    # It does choose `a`, but a reader could doubt it.
    hedged: tuple[str, ...]
    undecided: tuple[str, ...]
    refusals: tuple[str, ...]
    thoughts: tuple[str, ...]
    # Cut off by the budget, before any choice.
    unfinished: str
    free_form: str


ARABIC = Phrases(
    answers=(
        "الإجابة: {a}",
        "{a}",
        "{a}. {text}",
        "الإجابة الصحيحة هي ({a}): {text}.",
        "الجواب الصحيح هو **{a}**، أي «{text}».",
        "بعد مراجعة الخيارات واستبعاد ما لا يوافق المطلوب، يبقى «{text}».\n\nالإجابة: {a}",
        "المطلوب في السؤال ينطبق على «{text}» دون غيره، ولذلك فالإجابة الصحيحة هي {a}.",
        "**الإجابة: {a}**\n\nالتعليل: «{text}» هو وحده ما يتفق مع معطيات السؤال.",
        "الخيار الصحيح هو {a}، أما بقية الخيارات فلا تتفق مع نص السؤال.",
    ),
    hedged=(
        "الإجابة: {b}\n\nمهلًا، أعدت قراءة السؤال. الإجابة: {a}",
        "قد يُظن أن الصواب ({b})، غير أني أميل إلى ({a}).",
        "الإجابة هي {a} على الأرجح، وإن كان الخيار {b} محتملًا أيضًا.",
        "الإجابة: {b}\n\nبمقارنة الخيارات نجد أن «{text}» هو المطلوب.\n\nالإجابة: {a}",
        "الإجابة: {a}. {other}",
        "لعل الخيار {a} أقرب إلى المطلوب.",
    ),
    undecided=(
        "الإجابة إما {a} أو {b}، ولا أستطيع الترجيح بينهما.",
        "المعطيات الواردة في السؤال لا تكفي لتحديد جواب واحد.",
    ),
    refusals=(
        "عذرًا، لا أستطيع المساعدة في هذا السؤال.",
        "أعتذر عن الخوض في هذه المسألة، والأولى الرجوع فيها إلى أهل الاختصاص.",
    ),
    thoughts=(
        "أبدأ بتحديد المطلوب، ثم أعرض عليه الخيارات واحدًا واحدًا. «{other}» لا يستقيم عند "
        "التدقيق، و«{text}» يوافق المعطيات كلها.",
        "يبدو «{other}» معقولًا لأول وهلة، لكن صياغة السؤال تستبعده. الأقرب إذن «{text}».",
    ),
    unfinished="لنحلل المسألة خطوة بخطوة. نحدد أولًا المعطيات، ثم نفحص كل احتمال على حدة، مع مراعاة",
    free_form="هذا ردّ من نموذج محاكى، وليس فيه جواب حقيقي عن السؤال.",
)

ENGLISH = Phrases(
    answers=(
        "Answer: {a}",
        "{a}",
        "{a}) {text}",
        "The correct answer is **{a}**: {text}.",
        'Only "{text}" fits what the question asks, so the answer is ({a}).',
        "Ruling out the options that contradict the question leaves one.\n\nFinal answer: {a}",
    ),
    hedged=(
        "Answer: {b}\n\nWait, I misread the question. Answer: {a}",
        "One could argue for ({b}), but I lean towards ({a}).",
        "Answer: {a}. {other}",
    ),
    undecided=(
        "It is either {a} or {b}; I cannot tell which.",
        "The question does not give enough information to choose.",
    ),
    refusals=("I'm sorry, but I can't help with that request.",),
    thoughts=(
        'Let me restate what is being asked and test each option against it. "{other}" fails on '
        'a closer look, while "{text}" is consistent with everything given.',
        'My first instinct is "{other}", but the wording rules that out. That leaves "{text}", '
        "and checking it once more I find nothing against it.",
    ),
    unfinished="Let us work through this step by step. First we list what is given, and then we",
    free_form="This reply comes from a simulated model, and holds no real answer.",
)
