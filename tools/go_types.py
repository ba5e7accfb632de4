"""Reads struct definitions from the reflection data of a 64-bit little-endian Go program."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

# reflect.Kind. The kinds from 2 to 11 are the integers.
BOOL, INT32, UINT32, FLOAT32, FLOAT64 = 1, 5, 10, 13, 14
MAP, POINTER, SLICE, STRING, STRUCT = 21, 22, 23, 24, 25
TYPE_HEADER_BYTES = 48
SHT_RELA = 4
RELATIVE_RELOCATIONS = (8, 1027)  # x86-64, arm64


class GoProgram:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        (table,) = struct.unpack_from("<Q", data, 0x28)
        size, count = struct.unpack_from("<HH", data, 0x3A)
        sections = [struct.unpack_from("<IIQQQQ", data, table + i * size) for i in range(count)]
        self.memory = bytearray(max(s[3] + s[5] for s in sections if s[3]))
        for _, _, _, address, offset, length in sections:
            if address:
                content = data[offset:offset + length]
                self.memory[address:address + len(content)] = content
        for _, kind, _, _, offset, length in sections:
            if kind == SHT_RELA:
                for at, info, addend in struct.iter_unpack("<QQq", data[offset:offset + length]):
                    if info in RELATIVE_RELOCATIONS:
                        struct.pack_into("<q", self.memory, at, addend)

    def word(self, address: int) -> int:
        return int.from_bytes(self.memory[address:address + 8], "little")

    def kind(self, type_: int) -> int:
        return self.memory[type_ + 23] & 31

    def element(self, type_: int) -> int:
        """What a pointer, slice or map holds."""
        return self.word(type_ + TYPE_HEADER_BYTES + (8 if self.kind(type_) == MAP else 0))

    def _text(self, address: int) -> tuple[str, int]:
        length = self.memory[address]
        if length & 0x80:
            address += 1
            length = length & 0x7F | self.memory[address] << 7
        end = address + 1 + length
        return self.memory[address + 1:end].decode(), end

    def fields(self, type_: int) -> Iterator[tuple[str, str, int]]:
        """The Go name, JSON name (empty if there is none) and type of each field of a struct."""
        first, count = (self.word(type_ + TYPE_HEADER_BYTES + offset) for offset in (8, 16))
        for field in range(first, first + 24 * count, 24):
            at = self.word(field)
            name, end = self._text(at + 1)
            tag = self._text(end)[0] if self.memory[at] & 2 else ""
            match = re.search(r'json:"([^",]*)', tag)
            yield name, match[1] if match else "", self.word(field + 8)

    def _pointers_to(self, address: int) -> Iterator[int]:
        pattern = re.escape(struct.pack("<Q", address))
        return (match.start() for match in re.finditer(pattern, self.memory))

    def struct_with(self, name: str, tag: str) -> int:
        """The struct type that has the field `name` with the tag `tag`."""
        encoded = bytes([3, len(name)]) + name.encode() + bytes([len(tag)]) + tag.encode()
        for field in self._pointers_to(self.memory.index(encoded)):
            for index in range(256):
                for at in self._pointers_to(field - 24 * index):
                    type_ = at - TYPE_HEADER_BYTES - 8
                    if self.kind(type_) == STRUCT and index < self.word(at + 8) < 256:
                        return type_
        raise LookupError(f"no struct has the field {name}")
