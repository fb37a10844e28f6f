# Turns a --help text into the body of a manual page: titles, lists of options or commands, and paragraphs.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    sub(/^ +/, "", text)
    sub(/ +$/, "", text)
    return "\\&" text
}

/^ *$/ { state = ""; next }
/^[A-Z].*:$/ && state == "" { sub(/:$/, ""); print ".SS " roff($0); next }

/^  -/ || /^  [^ ]+  +[^ ]/ {
    entry = substr($0, 3)
    if (sub(/ \[ --/, ", --", entry)) {
        sub(/ \]/, "", entry)
    }
    # The longest option of a list has only one space before its text, which starts with a small word.
    gap = match(entry "  ", /  | [a-z]+[,:;]? [^ ]/)
    print ".TP\n\\fB" roff(substr(entry, 1, gap - 1)) "\\fR"
    if (substr(entry, gap) ~ /[^ ]/) {
        print roff(substr(entry, gap))
    }
    state = "entry"
    next
}

state == "entry" && /^   / { print roff($0); next }

{
    if (state != "text") {
        print ".PP"
    } else if (/^ /) {
        print ".br"
    }
    print roff($0)
    state = "text"
}
