"""Stop words, and the language that they point to. No list holds a word that negates."""

import polars as pl

_STOP_WORDS = {
    "english": """a about after again all also am an and any are as at be because been before being between both but by
        can could did do does doing during each for from had has have having he her here hers herself him himself his
        how i i'd i'll i'm i've if in into is it it's its itself just me more most my myself of on once only or other
        our ours out over own s said same she should so some such than that that's the their theirs them themselves then
        there these they this those through to too under until up us very was we we're we've were what when where which
        while who whom why will with would you you're your yours""",
    "spanish": """a al algo como con cuando de del desde donde el ella ellas ellos en entre era es esa ese eso esta
        estaba estas este esto estos está están fue ha han hasta hay la las le les lo los me mi mis muy más nos o para
        pero por porque que qué se ser si sobre son su sus también te tiene todo tu un una unas unos y ya yo él""",
    "french": """a ai au aux avec avait c'est ce ces cette comme dans de des du elle elles en est et eu il ils j'ai je
        la le les leur lui ma mais me mes moi mon nous on ont ou par pour que qui sa se ses si son sont suis sur ta te
        tes toi ton tout très tu un une vos votre vous y à était été être""",
    "german": """aber als am an auch auf aus bei bin bis da das dass dem den der des die diese dieser du durch ein eine
        einem einen einer er es für habe haben hat hatte ich ihr ihre im in ist man mein meine mich mir mit nach noch
        oder sehr sein sich sie sind so um und uns vom von vor war waren was wenn werden wie wir wird wurde zu zum zur
        über""",
    "italian": """a ad al alla anche che chi ci come con da dal dalla degli dei del della delle di e ed era gli ha hanno
        ho i il in io la le lo loro lui ma mi mia mio molto nel nella noi o per più quando questa questo se si sono
        stato su sua sul suo ti tra tu un una uno è""",
    "portuguese": """a ao aos as com como da das de do dos e ela ele eles em entre era essa esse esta este está eu foi
        há isso já mais mas me meu minha muito na nas no nos o os ou para pela pelo por quando que se ser seu sua são
        também tem um uma você à é""",
    "dutch": """aan al als ben bij dan dat de deze die dit door een en er had heb hebben heeft het hij hun ik in is je
        kan maar me met mij mijn naar nog of om ook op over te toen tot u uit van voor was wat we werd wij wordt ze zij
        zijn zo""",
}
_GLANCE = 500
# Of a language's running words, a third or more are on its list.
_LEAST_SHARE = 0.1


def stop_words_of(language: str) -> tuple[str, ...]:
    return tuple(_STOP_WORDS.get(language, "").split())


def guess_language(texts: pl.Series) -> str:
    """The language whose stop words are commonest, or English."""
    sample = texts.gather_every(max(len(texts) // _GLANCE, 1)).str.head(1000)
    used = sample.str.to_lowercase().str.extract_all(r"[\w']+").explode().drop_nulls()
    hits = {language: int(used.is_in(stop_words_of(language)).sum()) for language in _STOP_WORDS}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] > _LEAST_SHARE * len(used) else "english"
