# Why a regular expression is not evaluated. Each text completes a sentence that starts with the pattern.
stray-bracket: "has a ) that closes nothing"

too-deep: "nests deeper than {most} groups"
nothing-to-repeat: "has nothing for {repeat} to repeat"
unknown-group: "has a kind of (? group that Go lacks, such as a lookahead"
open-group: "has a ( that is not closed"
unknown-class: "has the unknown class {name}"
backward-range: "has a range that runs backwards"
unknown-unicode-class: "has {name}, which is none of the Unicode classes that noloop.dns knows"
unknown-escape: "has the escape {escape}, which Go lacks"
open-class: "has a [ that is not closed"
bad-count: "has the count {repeat}, which Go refuses"
too-large: "expands to more than {most} instructions"
