#!/usr/bin/env python3
"""Small files in the vendors' formats, and a stand-in for their compilers.

Run as aoc or v++ would be, it reads the kernels' signatures from the OpenCL source and writes a
binary with no circuit. XRT loads such an xclbin. `--samples FOLDER` writes one file of each format.
"""

import hashlib
import itertools
import json
import os
import re
import struct
import sys
from dataclasses import dataclass, field
from pathlib import Path

SIZES = {"char": 1, "short": 2, "int": 4, "float": 4, "long": 8, "double": 8}
BANKS = 4


@dataclass
class Argument:
    name: str
    type: str
    size: int
    pointer: bool


@dataclass
class Kernel:
    name: str
    arguments: list[Argument]
    group: tuple[int, ...] = (0, 0, 0)
    lanes: int = 1
    task: bool = False
    units: int = 1
    banks: dict[tuple[int, str], int] = field(default_factory=dict)


def read_kernels(source):
    field_size = 8 if "#define CTRL_NARROW 0" in source else 4
    sizes = SIZES | {"u" + name: size for name, size in SIZES.items()}
    for members, name in re.findall(r"typedef struct \{ ((?:CtrlOffset \w+; )+)\} (\w+);", source):
        sizes[name] = members.count(";") * field_size
    for size, name in re.findall(r"typedef struct \{ uchar bytes\[(\d+)\]; \} (\w+);", source):
        sizes[name] = int(size)
    kernels = []
    pattern = r"((?:__attribute__\(\(.*\)\)\s*)*)(?:__)?kernel void (\w+)\(([^)]*)\)"
    for attributes, name, parameters in re.findall(pattern, source):
        kernel = Kernel(name, [], task="max_global_work_dim(0)" in attributes)
        for text in filter(str.strip, parameters.split(",")):
            words = re.findall(r"\w+", text)
            pointer = "*" in text
            kind = "void*" if pointer else words[-2]
            kernel.arguments.append(
                Argument(words[-1], kind, 8 if pointer else sizes[kind], pointer)
            )
        if group := re.search(r"reqd_work_group_size\((\d+), (\d+), (\d+)\)", attributes):
            kernel.group = tuple(map(int, group.groups()))
        if lanes := re.search(r"num_simd_work_items\((\d+)\)", attributes):
            kernel.lanes = int(lanes[1])
        kernels.append(kernel)
    return kernels


def elf(bits, sections):
    word = "I" if bits == 32 else "Q"
    header, entry = struct.Struct(f"<16sHHI3{word}I6H"), struct.Struct(f"<II4{word}II2{word}")
    sections = {"": b""} | sections | {".shstrtab": b""}
    sections[".shstrtab"] = names = b"".join(name.encode() + b"\0" for name in sections)
    body, table = b"", b""
    for name, content in sections.items():
        place = names.index(name.encode() + b"\0") if name else 0
        table += entry.pack(place, 1, 0, 0, header.size + len(body), len(content), 0, 0, 1, 0)
        body += content
    identity = b"\x7fELF" + bytes([bits // 32, 1, 1])
    layout = (header.size, 0, 0, entry.size, len(sections), len(sections) - 1)
    return header.pack(identity, 0, 0, 1, 0, 0, header.size + len(body), 0, *layout) + body + table


def record(*words):
    text = " ".join(map(str, words))
    return f"{len(text.split())} {text}"


def hardware_aocx(board, kernels):
    discovery = ["23", record("0" * 40, board, 0, 0, 0), str(len(kernels))]
    xml = f'<?xml version="1.0"?>\n<board name="{board}">\n'
    for kernel in kernels:
        arguments = [record(2 * a.pointer, int(a.pointer), a.size, 1) for a in kernel.arguments]
        head = (kernel.name, 0, 256, 1, 0, 0, 1, 0, kernel.lanes, 0, len(arguments))
        tail = (0, 0, 0, 0, *kernel.group, record(256), 0 if kernel.task else 3, 1)
        discovery.append(record(*head, *arguments, *tail))
        xml += f'<kernel name="{kernel.name}">\n'
        for a in kernel.arguments:
            space = 2 * a.pointer
            xml += (
                f'<argument name="{a.name}" opencl_access_type="{space}" type_name="{a.type}"/>\n'
            )
        xml += "</kernel>\n"
    sections = {
        ".acl.board": board,
        ".acl.version": "0.0 of the tests",
        ".acl.autodiscovery": " ".join(discovery),
        ".acl.kernel_arg_info.xml": xml + "</board>\n",
        ".acl.fpga.bin": "no circuit " * 20,
    }
    return elf(32, {name: text.encode() for name, text in sections.items()})


def emulator_aocx(kernels):
    meta = b"\1" * 21
    for kernel in kernels:
        name = struct.pack("<I", len(kernel.name) + 1) + kernel.name.encode() + b"\0"
        meta += name + struct.pack("<QI", 0xE040, len(kernel.arguments))
        for i, a in enumerate(kernel.arguments):
            meta += struct.pack("<4I", 9 if a.pointer else 0, a.size, 0, 8 * i)
        if kernel.task:
            meta += b"max_global_work_dim(0)\0"
        elif any(kernel.group):
            meta += "reqd_work_group_size({},{},{})\0".format(*kernel.group).encode()
        meta += name + bytes(16)
    return elf(64, {".ocl.ir": b"BC\xc0\xde" + bytes(60), ".ocl.meta": meta, ".ocl.ver": bytes(4)})


def kernel_xml(kernel, addresses):
    port = 'dataWidth="32" portType="addressable" base="0x0"'
    xml = (
        f'<kernel name="{kernel.name}" language="clc" workGroupSize="0" '
        'hwControlProtocol="ap_ctrl_hs">'
        f'<port name="S_AXI_CONTROL" mode="slave" range="0x1000" {port}/>'
        f'<port name="M_AXI_GMEM" mode="master" range="0xFFFFFFFF" {port}/>'
    )
    offset = 0x40
    for i, a in enumerate(kernel.arguments):
        port = "M_AXI_GMEM" if a.pointer else "S_AXI_CONTROL"
        xml += (
            f'<arg name="{a.name}" addressQualifier="{int(a.pointer)}" id="{i}" port="{port}" '
            f'size="{max(a.size, 4):#x}" offset="{offset:#x}" hostOffset="0x0" '
            f'hostSize="{a.size:#x}" type="{a.type}"/>'
        )
        offset += max(a.size, 4) + 4
    xml += '<compileWorkGroupSize x="{}" y="{}" z="{}"/>'.format(*kernel.group)
    xml += '<maxWorkGroupSize x="{}" y="{}" z="{}"/>'.format(*kernel.group)
    for unit, address in enumerate(addresses, 1):
        xml += f'<instance name="{kernel.name}_{unit}">'
        xml += f'<addrRemap base="{address:#x}" range="0x1000" port="S_AXI_CONTROL"/></instance>'
    return xml + "</kernel>"


def xclbin(platform, kernels, emulation=False):
    ips, connections, xml = [], [], ""
    for kernel in kernels:
        addresses = [0x10000 * (len(ips) + 1 + i) for i in range(kernel.units)]
        xml += kernel_xml(kernel, addresses)
        for unit, address in enumerate(addresses, 1):
            for i, a in enumerate(kernel.arguments):
                if a.pointer:
                    bank = kernel.banks.get((unit, a.name), 0)
                    connections.append(struct.pack("<3i", i, len(ips), bank))
            name = f"{kernel.name}:{kernel.name}_{unit}".encode()
            ips.append(struct.pack("<IIQ64s", 1, 0, address, name))
    xml = (
        '<?xml version="1.0" encoding="UTF-8"?><project name="tests">'
        '<platform vendor="xilinx" boardid="none" name="none"><version major="0" minor="1"/>'
        '<device name="fpga0"><core name="OCL_REGION_0" target="bitstream" type="clc_region">'
        f"{xml}</core></device></platform></project>"
    )
    memories = [
        struct.pack("<BB6xQQ16s", 1, 1, 1 << 20, i << 30, f"DDR[{i}]".encode())
        for i in range(BANKS)
    ]
    sections = {
        0: b"no circuit " * 8,
        2: xml.encode(),
        6: struct.pack("<q", BANKS) + b"".join(memories),
        7: struct.pack("<i", len(connections)) + b"".join(connections),
        8: struct.pack("<q", len(ips)) + b"".join(ips),
    }
    start = 456 + 40 * len(sections)
    body, table = b"", b""
    for kind, content in sections.items():
        table += struct.pack("<I16s4xQQ", kind, b"", start + len(body), len(content))
        body += content + bytes(-len(content) % 8)
    head = b"xclbin2\0" + b"\xff" * 288 + struct.pack("<QQ16x", 1, start + len(body))
    head += struct.pack("<HBBHH16x64s", 0, 2, 8, 4 if emulation else 0, 0, platform.encode())
    head += hashlib.sha256(body).digest()[:16] + struct.pack("<16xI4x", len(sections))
    return head + table + body


def values_of(option, arguments):
    return [value for key, value in itertools.pairwise(arguments) if key == option]


def link(arguments):
    kernels = {}
    for name in filter(lambda word: word.endswith(".xo"), arguments):
        entry, source = json.loads(Path(name).read_text())
        kernels[entry] = next(k for k in read_kernels(source) if k.name == entry)
    for entry, units in (text.split(":") for text in values_of("--connectivity.nk", arguments)):
        kernels[entry].units = int(units)
    for text in values_of("--connectivity.sp", arguments):
        wire = re.fullmatch(r"(\w+)_(\d+)\.(\w+):DDR\[(\d+)\]", text)
        kernels[wire[1]].banks[int(wire[2]), wire[3]] = int(wire[4])
    platform = values_of("--platform", arguments)[0]
    return xclbin(platform, list(kernels.values()), "hw_emu" in arguments)


def compile_as_vendor(arguments):
    if log := os.environ.get("VENDOR_LOG"):
        with open(log, "a") as file:
            print(json.dumps(arguments), file=file)
    if "-l" in arguments:
        return link(arguments)
    source = Path(next(word for word in arguments if word.endswith(".cl"))).read_text()
    if "-c" in arguments:
        return json.dumps([values_of("-k", arguments)[0], source]).encode()
    boards = [word.removeprefix("-board=") for word in arguments if word.startswith("-board=")]
    return hardware_aocx(boards[0] if boards else "default_board", read_kernels(source))


def write_samples(folder):
    arguments = [Argument("gain", "float", 4, False), Argument("data", "float*", 8, True)]
    kernels = [
        Kernel("amplify", arguments, (16, 4, 1), 4, units=2, banks={(2, "data"): 3}),
        Kernel("drain", arguments[1:], (1, 1, 1), task=True),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "board.aocx").write_bytes(hardware_aocx("a10_ref", kernels))
    (folder / "emulator.aocx").write_bytes(emulator_aocx(kernels))
    (folder / "board.xclbin").write_bytes(xclbin("xilinx_u250_gen3x16_xdma_4_1", kernels))


if __name__ == "__main__":
    if sys.argv[1] == "--samples":
        write_samples(Path(sys.argv[2]))
    else:
        Path(values_of("-o", sys.argv)[0]).write_bytes(compile_as_vendor(sys.argv[1:]))
