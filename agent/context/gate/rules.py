"""The ways to ask what was said before, each under an example.

Most have two parts: a reference to something that passed between the user and the persona, and a wish to have
it back. Either alone is ordinary chat: "I tried what you suggested", "what was the score?".
"""

import re
from collections.abc import Iterable
from typing import cast

from django.utils.functional import SimpleLazyObject

from agent.context.gate.phrases import (  # fmt: skip
    ADVERBS,
    ASKING_YOU,
    CLAUSE,
    DETAIL,
    DID_SOMETHING,
    DO_YOU,
    END,
    FETCH,
    FORGOT,
    IN_THE_PAST,
    NOT_OTHERS,
    ON_A_TOPIC,
    ONWARD,
    OPENER,
    OUR_CHAT,
    OUR_WORDS,
    PAST_QUESTION,
    PAST_TIME,
    REMEMBER,
    SAID,
    SPOKE,
    THING,
    WANT_IT,
    WH,
    WHICH_WAS_IT,
    WONDERING,
    gap,
)

# A verb that makes "the book you recommended" the subject of a statement, or of some other question.
_PREDICATE = (
    r"(?:is|was|are|were|isnt|wasnt|how|why|should|can|does|did|will|would|didnt|doesnt|has|have|makes?|made"
    r"|works?|worked|help(?:s|ed)|sounds?|seems?|looks?|really|any good|safe|free|worth|ok) "
)
_UNSAID = rf"(?:(?!{_PREDICATE})[^ ,?]+ )"
_LATER = r"(?:tomorrow|later|tonight|next|at \d|in \d|in an|on \w+day|every)"
_PERSONAL = r"(?:i|my|me|we|our|us|you|that|those) "

RULES = {
    "did I tell you": rf"(?:did|didnt) (?:you or did you not |not )?{SPOKE}"
    rf"|(?:have|havent|had|hadnt) {IN_THE_PAST}{SPOKE}|did you not (?:tell me|say) "
    r"|you (?:ever )?heard? me (?:ever )?(?:mention|talk|say|speak)",
    "what reason did I give": rf"(?:what|which) {gap(3)}did i {ADVERBS}(?:give|quote|call|name|put down"
    rf"|send|read out) "
    rf"{NOT_OTHERS}|{PAST_QUESTION}{gap(9)}when (?:i (?:last )?asked (?:you |about |[,?] |$)|{SAID})",
    "what was I saying": rf"(?:was i|wasnt i|were we|werent we|were you|werent you) {ADVERBS}"
    rf"(?:(?:saying|discussing|suggesting|recommending|working on) |(?:telling|asking) (?:you|me) "
    rf"|(?:{ON_A_TOPIC}|chatting )(?:to you )?about )",
    "what was the code I gave you": rf"{WH}{gap(3)}(?:was|were) (?:it|that|the|those|this|my|some|all|your) "
    rf"{gap(9)}(?:, {gap(2)})?{SAID}|{CLAUSE}(?:was|wasnt) it {gap(6)}{SAID}",
    "what is the code I gave you": rf"(?:what|which|who|where) (?:\w+ )?(?:is|are) (?:{DETAIL}|{THING}"
    rf"|it ){SAID}",
    "which book you recommended": rf"{CLAUSE}(?:what|which) {gap(2)}{SAID}(?!{gap(6)}{_PREDICATE})",
    "tell me what I said": r"(?:tell me|show me|know|wonder\w*|see|idea|give me|not sure|confirm) "
    rf"(?:again |exactly |, )?{WH}(?:{gap(3)}{SAID}|{gap(7)}when {SAID})",
    "find what I said": rf"(?:{ASKING_YOU}{FETCH}|{FORGOT}|remind me (?!to )|(?:recap|summary|list|rundown"
    rf"|overview|reminder|refresher|gist) (?:of|on) )"
    rf"(?:, )?{gap(8)}(?:{SAID}|{OUR_CHAT}|(?:the|that) (?:chat|conversation) (?:about|where|on) )"
    rf"|{ASKING_YOU}quote me (?:exactly|back|on|verbatim|word for word) ",
    "send what you wrote again": rf"(?:give|send|tell|show|need|want|get|have|share|paste|read) {gap(7)}"
    rf"(?:{SAID}|from {PAST_TIME}){gap(6)}again {END}"
    rf"|(?:(?:can|could) i (?:get|have|see)|(?:give|send|show|tell) me|i need) (?:that|those"
    rf"|my) {gap(3)}\w+ again {END}",
    "I need the link you sent": r"(?:(?:give|send|tell|get) me|i need|looking for|(?:can|could) i (?:get"
    r"|have|see)) "
    rf"(?:back |again )?(?:{DETAIL}|{THING}|everything |all )(?:i \w+ when )?{SAID}",
    "you named a book, which one": rf"(?:{SAID}|{OUR_CHAT})(?:\S+ ){{0,30}}?{WANT_IT}",
    "you had a trick, what was it": rf"(?:(?:you|we) |(?:that|those|the|this) {gap(3)}i ){DID_SOMETHING}"
    rf"(?:\S+ ){{0,25}}?{WHICH_WAS_IT}|{CLAUSE}(?:my|that|your|our|those) {gap(6)}(?:, )?{WHICH_WAS_IT}",
    "what was I upset about last week": rf"(?:what|which|who|where|how (?:much|many)) {gap(3)}(?:did|was|were) "
    rf"(?:i|we) (?!miss |humans |do wrong |supposed |thinking |think ){gap(7)}{PAST_TIME}",
    "what was that idea I had": rf"{PAST_QUESTION}(?:it (?:that )?|(?:that|those) {gap(3)})(?:i|you"
    rf"|we) {DID_SOMETHING}"
    rf"|{PAST_QUESTION}(?:the|my) {gap(5)}(?:you|we) {DID_SOMETHING}|did (?:i|you) have to say (?:about|on) "
    rf"|what is (?:that|the) {gap(2)}(?:i|you) (?:always|keep|often) (?:say|mention|tell|talk|bring)"
    r"|(?:was|wasnt) (?:it (?:me|you|i)|i the one) (?:or \w+ )?(?:who|that) (?:said|told|suggested|mentioned"
    r"|brought|came)",
    "who was it, I told you": rf"(?:{CLAUSE}(?:{PAST_QUESTION}|(?:what|when|where|who) is my )"
    rf"|{FORGOT}){gap(9)}"
    rf"(?:[,?] (?:i (?:know|think|swear|am sure) )?|when |(?:i (?:know|think|swear|am sure) )){SAID}",
    "I am sure I told you": rf"i (?:know|think|believe) {SAID}{gap(2)}(?:\? |$)"
    rf"|(?:swear|sworn|(?:pretty|fairly|almost|am) (?:sure|certain)) (?:that )?{SAID}{gap(12)}(?:\? |$)"
    rf"|^(?:{OPENER}){{0,4}}{THING}, {SAID}{gap(3)}(?:{PAST_TIME}{gap(2)})?(?:\? |$)"
    rf"|{CLAUSE}(?:was|were|wasnt|is|are) there {gap(5)}{SAID}"
    rf"|according to (?:what {SAID}|{OUR_CHAT})",
    "that thing I said?": rf"^(?:{OPENER}){{0,4}}(?:(?:{DETAIL}|{THING}|(?:name|link|title) {gap(4)}){SAID}"
    rf"{_UNSAID}{{0,8}}(?:, )?(?:\? |again |please )|(?:that|those) {gap(4)}{SAID}(?:you |me )?"
    rf"(?:(?:about|for|on|{PAST_TIME}) ?{_UNSAID}{{0,4}})?$|\w+ {SAID}{_UNSAID}{{0,5}}\? )",
    "do you remember my": rf"(?:{DO_YOU}{REMEMBER}|{CLAUSE}(?:remember|recall) (?={WH}(?!to )|the time ))"
    rf"{gap(8)}{_PERSONAL}",
    "remember that recipe?": rf"{CLAUSE}{REMEMBER}(?:(?:the|that|those) {gap(5)}{SAID}"
    rf"|(?:the {gap(3)})?(?:that|my|our|those|me) {gap(8)}(?:, \S+ {gap(5)})?\? )",
    "what do you remember about": r"(?:what|much|anything) (?:else )?(?:do |can )?you (?:still )?"
    r"(?:(?:remember|recall) (?:about|of|from|on)|have (?:on record|on file|saved|noted|(?:on|about) (?:my"
    r"|our|me))) ",
    "remind me what my": r"(?:remind me|(?:refresh|jog) my memory) (?:again |please |, )*"
    rf"(?:(?!when i (?:get|am|have|need|leave)|if i ){WH}(?!to |do |can |should )|(?:of|on"
    rf"|about) (?!.*{_LATER}))"
    rf"{gap(5)}{_PERSONAL}",
    "do you still have the": rf"(?:you |{CLAUSE})still (?:have|got|know) {gap(2)}(?:the|that|my|those|our) "
    rf"|(?:that|the|my|those) {gap(8)}(?:, )?(?:do )?you still (?:have|got|remember|know) (?:it|that|them"
    rf"|those) "
    rf"|(?:do you have|you (?:still )?got|did you (?:keep|save|note|get|catch)) {gap(6)}{SAID}",
    "do you still remember the": r"you still (?:remember|recall) (?:the|what|which|where|who) ",
    "what did I decide": rf"(?:what|which) {gap(2)}did i {ADVERBS}(?:decide|settle on|conclude|go with) ",
    "any record of my": rf"(?:you (?:have|got|keep|find) |is there |{CLAUSE})(?:any|a) "
    rf"(?:record|memory|recollection|mention|notes?) (?:of|that|on|about|from) {gap(4)}{_PERSONAL}",
    "what was the address again": rf"(?:what|which|who|where|when|how) {gap(2)}(?:(?:was|were) "
    rf"(?:the (?:(?!of |for )\w+ |(?:of|for) (?=the |my |our |that )){{1,7}}|(?:{DETAIL})?(?:that|those|my"
    rf"|our|it|his|her) {gap(7)})"
    rf"|(?:is|are) (?:the \w+ (?:of|for) )?(?:that|my|our) {gap(5)})(?:, )?again {END}",
    "what was that place called": r"what (?:was|were) (?:the names? of (?:that|those) "
    rf"|(?:that|those) {gap(4)}(?:called|named) {END})",
    "that regex from earlier": rf"(?:{PAST_QUESTION}|{ASKING_YOU}{FETCH})(?:that|those|the|my|our) {gap(5)}"
    rf"from (?:earlier|before|last time|the other day|{OUR_CHAT})"
    rf"|{ASKING_YOU}(?:dig up|pull up|bring up|resend|retrieve) (?:that|those|the|my"
    rf"|our) {gap(4)}from {gap(4)}{PAST_TIME}"
    rf"|{PAST_QUESTION}(?:the|my|that) {gap(4)}i (?:{DID_SOMETHING}{gap(4)}{PAST_TIME}|(?:picked|chose"
    rf"|wanted|decided|settled|named|used) |wasnt supposed to forget )",
    "what was your advice": rf"(?:{PAST_QUESTION}|remind me (?:of |what )"
    rf"|{ASKING_YOU}(?:repeat|recap|resend|find|read back|pull up) ){OUR_WORDS}",
    "anything in our chats": rf"(?:{PAST_QUESTION}|what came |anything |{CLAUSE}(?:did|was|has|is there) )"
    rf"{gap(8)}{OUR_CHAT}|{OUR_CHAT}(?:, )?{PAST_QUESTION}",
    "did it ever come up": rf"(?:did|has|have) {gap(7)}(?:ever come up (?!with )|come up {gap(2)}"
    rf"(?:{PAST_TIME}|here |when we |between us ))"
    rf"|what (?:was|has been|got) (?:said|discussed|decided|agreed|mentioned) (?:about |on |regarding "
    rf"|{PAST_TIME})",
    "where did we leave off": rf"where (?:did we|we|had we) (?:leave|left|stop|get to|end)"
    rf"|{CLAUSE}where were we (?:{END}|with |on |before |at |up to |{PAST_TIME})"
    rf"|when was the (?:last|first) time {SPOKE}",
}

# What has the form of such a question, and asks something else.
EXCEPTIONS = {
    "why did you say": r"why (?:on earth |exactly )?(?:did|didnt|have|havent|were|would) (?:i|you|we) ",
    "what did you say that for": r"say (?:that|this|it) for ",
    "what did you mean": r"(?:what|how) (?:\w+ )?(?:did|do) you mean |what you (?:meant|mean) ",
    "did I say something wrong": rf"(?:did|have) i (?:just )?(?:say|said|explain|describe|type|ask) {gap(3)}"
    r"(?:wrong|right|correctly|properly|clearly|well|stupid|rude|bad|offensive|out loud|too much|funny) ",
    "have I told you lately": r"(?:told|tell) you (?:lately|how (?:much i (?:love|like|appreciate|hate)"
    r"|great|awesome|amazing))"
    r"|did i ask (?:you )?for (?:your|a lecture)",
    "did you make that up": r"did you (?:just )?(?:make (?:that|this|it|a mistake)|call me|write (?:this"
    r"|that)) ",
    "she asked, what did I say": r"(?:he|she|they|\w+ (?:keeps?|kept|always)) (?:\w+ )?"
    r"(?:asked|asks|asking|said|says|goes|was like|texted|yelled) (?:me )?(?:, )?"
    r"(?:what|did|do|didnt|if|whether|remember) ",
    "translate, do you remember": r"(?:translate|how (?:do|would) (?:you|i) say|rephrase|proofread"
    r"|correct to say"
    r"|(?:write|compose) (?:me )?an? |(?:song|poem|story) (?:called|titled)|summari[sz]e (?:this"
    r"|the following)) ?",
    "did you say X? I think": r"did you (?:just |really |seriously )?say (?:\w+ )?\? |did you (?:(?:just"
    r"|really|seriously) )+say (?:that|this) ",
    "summarise what I pasted": rf"summari[sz]e {gap(3)}i (?:just )?(?:pasted|shared|sent|attached"
    rf"|uploaded) (?:\? )?$",
    "how did you come up with that": r"how (?:did|do) you (?:come up|work out|calculate|pick|know|find|make) ",
    "do you remember everything": r"remember (?:everything|things|stuff|all|anything i say|what i say) ",
    "did we land on the moon": rf"did we {gap(6)}(?:moon|mars|in 1\d\d\d|as a species) ",
    "have you ever made a mistake": r"you ever (?:made|make|found|had|written|wrote|created) ",
    "you named Kant, who was he": r"you (?:said|mentioned|named) (?:\w+ ){1,2}, who (?:was|is) (?:he|she) ",
    "please find attached": r"please find (?:\w+ ){0,3}(?:attached|enclosed) ",
    "the code I pasted below": r"(?:pasted|shared|attached|typed|wrote) (?:below|here) ",
}


def _either(patterns: Iterable[str]) -> re.Pattern[str]:
    """Compiled at its first use, since that takes most of a second and few commands need it."""
    either = r"(?<![^ ])(?:" + "|".join(patterns) + ")"
    return cast("re.Pattern[str]", SimpleLazyObject(lambda: re.compile(either)))


ASKS = _either(RULES.values())
# Failing a rule, it is enough to refer to what was said and to wonder, with no sign of moving on from it.
REFERS = _either([SAID, OUR_CHAT])
WONDERS = _either([WONDERING])
MOVES_ON = _either([ONWARD])
ASKS_SOMETHING_ELSE = _either(EXCEPTIONS.values())
# "As I said, ..." leans on the past and asks nothing of it, so it is cut unless "what was" follows.
_LEANING = "(?:as|like|since|because|per|unlike|given|based on what|after what)"
ASIDE = _either([rf"{_LEANING} {SAID}(?!(?:\S+ ){{0,5}}?{PAST_QUESTION})"])

NO_RECORD = _either([
    r"(?:no|any|(?:have|find|see) a) (?:\w+ )?(?:record|memory|recollection|mention|trace)s? ",
    r"i (?:dont|cant|couldnt|didnt) (?:\w+ ){0,2}?(?:recall|remember|find|see) ",
    r"(?:you|we) (?:havent|didnt|never|have never) (?:\w+ )?(?:told|tell|mention|said|say|talk|discuss|share)",
    r"nothing (?:\w+ ){0,3}?(?:archive|records?|notes|conversations?) ",
])  # fmt: skip
