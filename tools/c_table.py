"""The form of the generated tables: a macro from which C can make an array of any columns."""


def macro(name: str, rows: list[str]) -> str:
    return f"#define {name}(ROW)" + "".join(f" \\\nROW({row})" for row in rows) + "\n"
