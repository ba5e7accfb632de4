"""Makes up runs of the text tools, from within their closed lists and from just outside them."""

import base64
import json

LINES = ["a", "b", "ab", "aab abb", "", " ", "  a = true", "a.b.c", "a:b::c:", "m5.large 29", "A/b",
         "a\tb  c ", "x=$2", "[a.b]", "a|b", "(a)", "a*+?", "^a$", "a\\b", "{a}", "10.0.0.1", "B,a"]
ODD_LINES = ["é", "a\r", "aé b", "a\fb"]
CHARACTERS = [*"aaabbbc x=.:/,-1", r"\.", r"\*", r"\[", r"\$", "[ab]", "[^a]", "[a-z]", "[0-9]",
              "[[:space:]]", r"\s", r"\w", r"\S", "[]a]", "[a-]", r"[\.]", r"\\", "[^:]", "[:,]"]
ODD_PIECES = [*"^$*+?(){}|[]\\", r"\(", r"\)", r"\|", r"\{", r"\}", r"\+", r"\?", r"\1", r"\b",
              r"\n", r"\t", r"\/", r"\-", r"\]", r"\^", r"[\t]", r"[^\n]", "[^/]", r"[\/]",
              "[:a:]", "[A-z]", "[[:foo:]]", "[a-b-c]", "{,2}", "é", r"\x61", "[[.a.]]", r"[\]",
              r"[\\n]", r"[^\/]", r"[]\/]", r"[[:alpha:]\/]", r"[^:]\/", r"[a^]\/"]


class Runs:
    """Each method that is named after a tool returns that tool's arguments."""

    def __init__(self, random):
        self.random = random
        self.files = {}

    def make(self, tool):
        text = self.text()
        self.files = {"-": text, "f": text}
        words = [tool, *getattr(self, tool)()]
        if self.chance(0.1) and len(words) > 1:
            index = self.random.randrange(1, len(words))
            words[index] = self.spoil(words[index])
        return {"words": words, "files": self.files}

    def chance(self, share):
        return self.random.random() < share

    def one(self, *choices):
        return self.random.choice(choices)

    def some(self, choices, most, least=0):
        return self.random.choices(choices, k=self.random.randint(least, most))

    def flags(self, *choices):
        return self.random.sample(choices, self.one(0, 1, 1, 2))

    def spoil(self, word):
        at = self.random.randint(0, len(word))
        return word[:at] + self.one("", *" \n\\;,.-!0$\"{}[]()|=") + word[at + self.one(0, 1):]

    def text(self):
        lines = self.some(LINES + (ODD_LINES * 3 if self.chance(0.1) else []), 7)
        return "\n".join(lines) + self.one("\n", "\n", "\n", "")

    def file(self):
        return self.one([], [], ["f"])

    def escaped_text(self):
        odd = self.one("\\", r"\c", r"\x41", r"\0", r"\1", r"\'")
        return "".join(self.some([*"ab -é", r"\n", r"\t", r"\\", r"\"", r"\033", r"\0101", r"\e",
                                  r"\q", r"\$", odd], 4))

    def echo(self):
        return (self.flags("-n", "-e", "-e", "-E", "-ne", "-eE", "--", "-x", "-")
                + [self.escaped_text() for _ in range(self.one(0, 1, 2))])

    def printf(self):
        pieces = ["%s", "%s", "%s", "%d", "%%", self.escaped_text(), self.escaped_text(),
                  self.one("%b", "%", "%03d", "%.1s", "%-3s")]
        return (["--"] * self.chance(0.1) + ["".join(self.some(pieces, 3))]
                + self.some(["1", "-20", "0", "7", "a", "", "010", r"a\n", "é", "+1"], 3))

    def pattern(self, is_extended, depth=0):
        mark = "" if is_extended else "\\"
        text = self.one("^", "^", ".*", *[""] * 7)
        for _ in range(self.one(1, 1, 2, 3)):
            if depth < 2 and self.chance(0.15):
                text += f"{mark}({self.pattern(is_extended, depth + 1)}{mark})"
            else:
                text += self.one(*ODD_PIECES if self.chance(0.06) else CHARACTERS + ["."] * 5)
            if self.chance(0.3):
                text += self.one("*", "*", mark + "+", mark + "?",
                                 f"{mark}{{{self.one('2', '1,', '0,2')}{mark}}}")
        text += "$" * self.chance(0.15)
        return text + f"{mark}|{self.pattern(is_extended, 2)}" if self.chance(0.1) else text

    def sed_command(self, is_extended):
        def address():
            return self.one("1", "2", "3", "$", "/a/", "/b/", f"/{self.pattern(is_extended)}/",
                            f"\\#{self.pattern(is_extended)}#")

        where = self.one("", "", address(), address(), f"{address()},{address()}")
        where += self.one(*[""] * 8, " ", "!")
        if self.chance(0.5):
            pattern = self.pattern(is_extended)
            pieces = [*"XY &$", r"\&", r"\n", r"\\", r"\/", r"\.", r"\0",
                      self.one(r"\U", "\\\n", "é")]
            replacement = "".join(self.some(pieces + [r"\1"] * 6 * ("(" in pattern), 3))
            return where + self.one(*"///|#,@").join(
                ["s", pattern, replacement, self.one("", "", "g", "g", "g", "p", "gI", "2")])
        if self.chance(0.5):
            return (where + self.one(*"aaic") + self.one(" ", " ", "\\", "\\\n", "", " \\", "\\\\")
                    + "".join(self.some([*"nt ;}\"", r"\n", r"\ ", r"\\", r"\t", "\\\n"], 4, 1)))
        if self.chance(0.05):
            return where + "{" + self.sed_command(is_extended) + self.one("}", ";}", "\n}")
        return where + self.one(*"dddppq")

    def sed(self):
        syntax = self.one([], [], ["-E"], ["-r"])
        commands = [self.sed_command(bool(syntax)) for _ in range(self.one(1, 1, 2, 3))]
        script = self.one([self.one(";", "\n", " ; ").join(commands)],
                          [word for command in commands for word in ("-e", command)])
        options = syntax + self.flags("-n", "-i", "-i", "-i.bak", "--in-place", "-s")
        return self.one(options + script, options + script, script + options) + ["f"]

    def json_value(self, depth=0):
        if depth < 2 and self.chance(0.5 if depth else 1):
            return {key: self.json_value(depth + 1) for key in self.some(["a", "b", "c.d", "é"], 3)}
        return self.one(1, -7, 0.25, "x", "", "a\"\\\n\t\x01\x7f/é", "12", True, False, None, None,
                        [], [1, {"a": 2}], self.one(1.0, 1e-7, 10 ** 17, "\0"))

    def jq_path(self):
        return (self.one(".a", ".b", ".n", ".n", '."c.d"', '.["a"]', ".[$s]")
                + self.one("", "", "", ".a", ".n", '["b"]', '."é"', "[0]", "[1].a"))

    def jq_term(self):
        return self.one(json.dumps(self.json_value(1), ensure_ascii=False), "2", '"t"', "$s", "$j",
                        '{a: 1, "b": {n: [$s, .b]}}', "{($s): -1}", self.jq_path(),
                        '("3"|tonumber)', f'({self.jq_path()} // "d")',
                        self.one("1.50", "{a}", "{a: 1 + 1}", '"\\(1)"'))

    def jq(self):
        def step():
            space, path, term = self.one("", " "), self.jq_path(), self.jq_term()
            mapping = self.one("{a: {n: 1}}", '{"b": 2, z: null}', "$j")
            return self.one(f"{path}{space}={space}{term}", f"{path} = {term}", f"{path} += {term}",
                            f"{path} |= {term}", f"{path} |= . + {term}", f"{path} = {term} // 1",
                            f". {self.one('+', '+=', '*')} {mapping}", f"del({path})",
                            f"del({path}, {self.jq_path()})", self.one(".", path, term))

        text = json.dumps(self.json_value(), indent=self.one(None, 1),
                          ensure_ascii=self.chance(0.1))
        text = self.spoil(text) if self.chance(0.1) else text * self.one(0, 2, *[1] * 10)
        self.files = {"-": text, "f": text, "g": json.dumps(self.json_value())}
        if self.chance(0.1):
            return ["-s", self.one(".[0] * .[1]", ".[0] + .[1]", "."), "f", "g"]
        return [*self.flags("-r", "-c", "-rc", "--raw-output", "-n"), "--arg", "s", "b",
                "--argjson", "j", json.dumps(self.json_value(), ensure_ascii=False),
                " | ".join(step() for _ in range(self.one(1, 1, 2, 3))), *self.file()]

    def cut(self):
        odd = self.one("0", "3-1", "-")
        ranges = ",".join(self.some(["1", "2", "3", "2-", "-2", "1-3", odd], 2, 1))
        delimiter = self.one(*".: a")
        return self.one(["-c", ranges], ["-f" + ranges], ["-d" + delimiter, "-f", ranges],
                        [self.one("-f", "-sf"), ranges, "-d", delimiter],
                        ["--delimiter=" + delimiter, "--fields", ranges]) + self.file()

    def awk(self):
        items = self.some(["$1", "$2", "$3", "$0", "$NF", '"-"', self.one("NF", "$01", r'"\t"')], 3)
        condition = self.one("", "", "NR==2", '$1 == "a" ', f"/{self.pattern(True)}/ ")
        printed = self.one(", ", " ", ",", "").join(items) + self.one("", ";")
        program = f"{condition}{{print {printed}}}"
        return (self.one([], [], ["-F" + self.one(*".:|[a")],
                         ["-F", self.one(" ", r"\t", "ab", ":")])
                + [program] + self.file())

    def grep(self):
        syntax = self.one([], ["-E"], ["-F"])
        pattern = self.one(*LINES) if self.chance(0.2) else self.pattern(syntax == ["-E"])
        return (syntax + self.flags("-q", "-v", "-i", "-o", "-o", "-c", "-x", "-n", "--quiet")
                + ["-e"] * self.chance(0.2) + [pattern] + self.file())

    def tr(self):
        def characters():
            return self.one("[:upper:]", "[:lower:]", "[:space:]", *["".join(self.some(
                [*"ab .[]-_:", "a-z", "A-Z", r"\n", r"\\", self.one("z-a", "[a*]", r"\1")],
                3, 1))] * 6)

        return self.one(["-d"], ["-s"], [characters()], [characters()], ["-s", characters()]) + [
            characters()]

    def head(self):
        count = self.one("0", "1", "2", "9", "+2", "+0", "-1")
        return self.one([], ["-n", count], ["-n" + count], ["-" + count]) + self.file()

    tail = head

    def base64(self):
        if self.chance(0.5):
            return self.one([], ["-w0"], ["-w", "8"], ["--wrap=0"]) + self.file()
        text = base64.encodebytes(self.text().encode()).decode()
        self.files["-"] = self.spoil(text) if self.chance(0.3) else text
        return [self.one("-d", "--decode")]

    def seq(self):
        return self.some(["0", "1", "2", "3", "10", "007", self.one("-1", "1.5", "-w")], 3, 1)

    def dirname(self):
        return ["".join(self.some(["/", "/", "a", "b.sh", ".", ".sh"], 5))]

    def basename(self):
        return self.dirname() + self.one([], [".sh"], ["/"], [""])
