"""The phrases that the gate's rules are built from: patterns over `spelling.plain`, where a space ends a word."""


def any_of(words: str) -> str:
    """One of some words. An underscore joins the words of a phrase."""
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ") "


def gap(most: int) -> str:
    """Up to so many words of one clause."""
    return rf"(?:[^ ,?]+ ){{0,{most}}}?"


ADVERB = any_of("""
    ever already just once not never actually even really previously earlier originally first last also both
    finally eventually exactly specifically recently briefly definitely probably maybe apparently all had have
    always often sometimes usually then still literally totally initially might may must happen_to end_up
    get_around_to get_round_to remember_to forget_to kept keep been did
""")
ADVERBS = f"(?:{ADVERB}){{0,3}}"
OPENER = any_of("""
    hey hi ok okay so and but also oh um uh umm hmm hm wait sorry well btw please kairo now then ugh anyway
    lol quick quickly just actually right you exactly , sure
""")
CLAUSE = rf"(?:^|(?<=, ))(?:{OPENER}){{0,4}}"
END = r"(?:(?:, )?(?:please|lol|thanks|again|exactly|though|btw|sorry|haha) )*(?:[,?] |$)"
WH = any_of("what which who where when how whether if whose")
PAST_TIME = any_of(r"""
    yesterday earlier previously before ago last_(?:time|week|weekend|month|year|night|\w+day|summer|winter)
    the_other_(?:day|night|week) a_while_back back_in back_then this_morning on_\w+day
""")

# Who else may be spoken to. Such words are not between the user and the persona.
OTHERS = any_of("him her them his their anyone anybody someone somebody everyone people")
PEOPLE = any_of("""
    wife husband partner girlfriend boyfriend friends? m[ou]m mother dad father parents sister brother son
    daughter kids family boss manager team colleagues? coworkers? clients? customers? doctor nurse vet
    therapist teacher landlord bank police neighbou?rs? recruiter hr lawyer class ex
""")
TO_OTHERS = rf"(?!{gap(3)}(?:to|with) (?:{OTHERS}|(?:(?:my|the|a|our) )?{PEOPLE}))"
NOT_OTHERS = rf"(?!{OTHERS}|(?:my|the|a|our) )"
# Speaking that needs no hearer to be named; and handing over, which does.
SPEAK = any_of(r"say saying mention\w* describe\w* bring_(?:\w+_){0,3}?up brought_(?:\w+_){0,3}?up said")
ON_A_TOPIC = any_of(r"talk\w* complain\w* rant\w* vent\w* ask\w* going_on went_on go_on rav\w+ wr[io]te on")
HAND = any_of(r"""
    tell\w* told give\w* gave giving send\w* sent show\w* read ask\w* text\w* quot\w+ promis\w+ pass\w* teach
    messag\w+ taught warn\w* forward\w* dictat\w+ let fill\w* inform\w* updat\w+ feed fed
""")
PUT_HERE = any_of(
    r"shar(?:e|ed) past(?:e|ed) typ(?:e|ed) dictated? upload(?:ed)? list(?:ed)? provided? log(?:ged)? post"
    r"(?:ed)? noted? attach(?:ed)?"
)
ADVISE = any_of(r"""
    recommend(?:ed|ing)? suggest(?:ed|ing)? advised? proposed? c[ao]me_up_with explain(?:ed)? give gave send
    sent wr[io]te written draft(?:ed)? list(?:ed)? quoted? outlined? shared? estimated? calculated?
    call(?:ed)? told promised? point(?:ed)?_(?:out|me) warn(?:ed)? pick(?:ed)? put_together work(?:ed)?_out
    linked provided? made phrased? word(?:ed)? put_it defined? summari[sz]ed? translated? spell(?:ed)?
    prescribed? compared? reckon(?:ed)? argued? claim(?:ed)? show(?:ed)? generated? created? (?:lay|laid)_out
    had_(?:a|an|some|this|that) offer(?:ed)? named? rank(?:ed)? taught answer(?:ed)? found walk(?:ed)?_me
    help(?:ed)?_me
""")
CONFER = any_of(r"""
    talk\w* discuss\w* spoke speak spoken chat\w* decided? agreed? settled? land(?:ed)?_on c[ao]me_up_with
    concluded? cover(?:ed)? (?:go|went|gone|going)_(?:over|through|with) brainstorm\w* work(?:ed)?_out
    figured?_(?:\w+_)?out sort(?:ed)?_(?:\w+_)?out solved? establish(?:ed)? set look(?:ed)?_at review(?:ed)?
    pick(?:ed)? chose choose plann?(?:ed)? touch(?:ed)?_on work(?:ed|ing)_on draft(?:ed)? wrote
    (?:be|been)_(?:over|through) call(?:ed)? ma[dk]e wr[io]te buil[dt] end(?:ed)?_up
    ha(?:d|ve)_(?:a|this|that)_(?:\w+_)?(?:chat|talk|conversation|discussion) outlined? ruled?_out narrow\w*
    shortlist\w* debat\w+ compared? put_together named?
""")
I_SPOKE = (
    rf"i {ADVERBS}(?:{SPEAK}{TO_OTHERS}|{ON_A_TOPIC}(?:(?:to|with) you )?about |{HAND}(?:\w+ ){{0,3}}?you "
    rf"|{PUT_HERE}{TO_OTHERS}|\w+ (?:it |that |this )?(?:to|with|by|past) you "
    rf"|(?:asked|wrote|sent|gave|linked|quoted|(?:read|spelled|sent|wrote) (?:out|over|through|in)) "
    rf"(?=(?:in )?here |{PAST_TIME}|{END})|read (?:\w+ )?out )"
)
YOU_SPOKE = rf"you {ADVERBS}(?:(?:{SPEAK}|{ADVISE}){TO_OTHERS}|{HAND}me |{ON_A_TOPIC}about )"
WE_SPOKE = rf"(?:we|you and (?:i|me)) {ADVERBS}(?:{SPEAK}|{CONFER}){TO_OTHERS}"
SPOKE = f"(?:{I_SPOKE}|{YOU_SPOKE}|{WE_SPOKE})"
# Without "did", the verb itself must be in the past.
IN_THE_PAST = (
    rf"(?=(?:i|you|we) (?:and \w+ )?(?:was |were )?{ADVERBS}(?:\w+ed|said|told|gave|given|sent|wrote|written"
    r"|spoke|spoken|brought|came|went|gone|chose|read|taught|shown|made|found|put|ran|had|been|built|set"
    r"|laid|\w+ing|on about) )"
)
SUBJECT_WAS = rf"(?:i was|you were|we were) {ADVERBS}"
WAS_SPEAKING = (
    rf"{SUBJECT_WAS}(?:(?:saying|mentioning|describing|discussing|recommending|suggesting"
    rf"|explaining) {TO_OTHERS}"
    rf"|{ON_A_TOPIC}(?:(?:to|with) (?:you|me) )?about |(?:telling|asking|showing) (?:you|me) )"
)
SOMEONE_SAYING = (
    r"(?:me|us|you) (?:ever )?(?:(?:telling|giving|sending|showing|asking|reading) (?:you|me) "
    r"|(?:saying|mentioning|describing|talking|discussing|recommending|suggesting|complaining|bringing up) )"
)
SAID = rf"(?<!would )(?<!should )(?<!could )(?:{IN_THE_PAST}{SPOKE}|{WAS_SPEAKING}|{SOMEONE_SAYING})"
CHAT = any_of("chats? conversations? discussions? talks? sessions? messages exchanges? transcripts? history")
OUR_CHAT = (
    rf"(?:our {gap(2)}{CHAT}|(?:my|the|a|an) (?:previous|earlier|past|old|older|prior|first|last|other) "
    r"(?:chats?|conversations?|messages?) (?!with (?!you))|(?:previous|earlier|past|old|prior) "
    r"(?:chats|conversations) |(?:chat|conversation) (?:history|logs?) |(?:chat|conversation) we had "
    r"|your (?:archives?|memory|memories|records|notes|logs|history) |the (?:archive|transcripts) "
    r"|(?:yesterday|last \w+|\w+day)'?s (?:chat|conversation|discussion|session) )"
)
ADVICE = any_of("""
    advice suggestions? recommendations? answer tips? words wording take verdict estimate explanation reply
    list idea reasoning feedback opinion fix solution response pick
""")
OUR_WORDS = (
    rf"(?:your {gap(2)}{ADVICE}|(?:my|our) {gap(2)}(?:words|question|message|decision|conclusion|note) )"
)

ASKING_YOU = (
    rf"(?:{CLAUSE}|mind |(?:can|could|would|will) you (?:please |just |maybe |quickly )?|please |(?:need"
    rf"|want|like) you to )"
    r"(?:go |go and |try to |help me )?"
)
FETCH = any_of(r"""
    find(?!_(?:a|an|any|me_a|some|bugs|errors|the_(?:bug|error|mistake))_) (?:pull|bring|dig|look|call)_up
    dig_out repeat(?:ing)? show recall resend re-send recap summari[sz]e sum_up retrieve fetch quote search
    grab reprint repost recite check(?=_(?:what|if|whether|when|our|your|back|the_archive|the_chat))
    (?:look|go|scroll|think|dig)_(?:back|through|for|in) read_(?:me_)?back bring_back show_me list
    refresh_my_memory jog_my_memory restate locate run_me_through
""")
FORGOT = any_of(r"""
    forgot(?!_to) (?<=i_)(?:always_|keep_)?forget\w*(?!_to) forgotten(?!_to) blank(?:ing|ed)(?:_on)?
    cant_think(?:_of)? gone_(?:right_)?out_of_my_head lost(?!_my) misplaced
    (?:cant|dont|couldnt)_(?:\w+_){0,5}?(?:remember|recall) trying_to_(?:remember|recall|find) cant_find
    slipped_my_mind escapes_me drawing_a_blank no_memory_of
""")
REMEMBER = r"(?:remember|recall|recollect) (?!to |how to |this |that (?:i|we|you|my|the) |, )"
DO_YOU = (
    rf"(?:(?:do|dont|would|can|could) you |(?:if|chance|whether) you (?:can )?|{CLAUSE}you )"
    r"(?:still |even |happen to |by any chance |maybe )?"
)
PAST_QUESTION = rf"(?:what|which|who|where|when|how) {gap(2)}(?:was|were|did (?:i|we|you)) "
WANT_IT = (
    r"(?:(?:what|which|who|where|when) (?:\w+ ){0,2}?(?:was|were) "
    r"(?:it|that|they|those|the|its|his|her|their|my|he|she) "
    rf"|(?:what|which|where|when|who) (?:\w+ )?(?:is|are) (?:it|they|that) (?:called )?{END}"
    rf"|how (?:much|many|long) (?:was|were) |(?:which|what) (?:\w+ )?{END}|how did (?:it|that) (?:go|work) "
    rf"|what (?:\w+ )?did (?:it|that) say |what about {END}|(?:need|want) (?:it|that|them) (?:again|back|now) "
    r"|what (?:is|are) (?:the|its|his|her) (?:name|title) |remind me (?!to )|(?:remember|recall) (?:it )?"
    r"(?:\? |$)"
    rf"|{DO_YOU}(?:remember|recall|(?:have|got) (?:it|that|them|those|the|a record)) |still (?:have|got) "
    rf"(?:it|that) "
    rf"|{FORGOT}(?:{WH}|{END}|(?:it|them|that|the|its) )"
    rf"|{ASKING_YOU}(?:{FETCH}(?:it|that|them|those|{END})|(?:dig|pull|look|bring|read) (?:it|that|them) "
    rf"(?:up|out|back) )"
    rf"|(?:go over|send|give|tell|show|say|list|share|paste|need|have|get|see) {gap(3)}(?:again|back|once more) {END}"
    rf"|(?:didnt|havent|did|have) (?:i|you|we) {END}|(?:right|correct|no|yes|yeah) \? "
    rf"|(?<!was )(?<!were )(?<!is )(?<!are )(?<!not )(?<!it )(?<!all )right $|rings? (?:a|any) bells? )"
)
DETAIL = rf"(?:the|that|those) (?:\w+ )?(?:name|title|link|address|number|price|date) (?:of|for|to) {gap(4)}"
THING = r"(?:that|the|those|this|my|our) (?:[^ ,?]+ ){1,4}?"

# A question that can only be after a detail of something just named.
WHICH_WAS_IT = (
    rf"(?:(?:what|which|who|where|when|how much) (?:\w+ ){{0,2}}?(?:was|were) (?:it|that|they|those) "
    rf"(?:called )?{END}"
    rf"|what (?:was|were) (?:the|its|his|her|their) (?:names?|title) {END}|how did (?:it|that) go {END}"
    rf"|{DO_YOU}(?:remember|recall|(?:have|got) (?:it|that|them)) (?:right )?(?:{END}|{WH}))"
)
DID_SOMETHING = (
    rf"{ADVERBS}(?:\w\w+[^e ]ed|had|came|got|did|made|thought|knew|went|were|was|found|took|drew|put) "
)
# Any sign that the user wants something back.
WONDERING = (
    rf"(?:\? |(?:{CLAUSE}|again )(?:what|which|who|where|when|how (?:much|many)) |{FORGOT}|(?:didnt"
    rf"|havent) (?:i|you|we) "
    r"|(?:need|want|like) to know |any idea )"
)
# Any sign that the past is only the setting for a new question or task.
ONWARD = any_of(r"""
    should shall would(?!_you) will wont why how(?!_(?:much|many|long|did))
    (?:can|could|do|must|am)_(?:i|we)(?!_(?:get|have|see|right)) does doesnt
    (?:is|are|isnt|arent)_(?:it|that|this|they|there|the|those|these|you)(?!_(?:again|called))
    do_you_(?!remember|recall|have|still|know)\w+ explain elaborate expand clarify deeper detail details
    simpler simplify shorten shorter longer rewrite redo draft write make fix change add apply use convert
    turn continue translate improve compare help more else other others another instead alternatives?
    examples? sources? now next better best \w+est(?<!suggest)(?<!request)(?<!test)(?<!interest) good bad true
    wrong safe worth normal sure(?=_[?]) really seriously thoughts tips ideas advice(?=_[?]) mean means
    meant(?!_to) but though thanks thank was_i(?!_right) too he she they(?<!were_they) i_(?:always_)?thought
    makes sounds seems helped worked
    (?:what|which)_\w+_(?:have|has|contain|go|goes|work|works|do|need|match|fit|is_(?:a|an|in)) most least
    matters? important supposed going_to gonna if(?!_(?:i|you|we)_) what_about ready ok(?=_[?]) okay(?=_[?])
    wanna want_to(?!_know)
""")
