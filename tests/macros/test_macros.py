"""The macros are silent when used well, and say what is wrong when not, with each compiler."""

import shutil

from installation import SOURCE, WARNINGS, InstalledTest

COMPILERS = [
    ["gcc", "-std=c99", "-xc"],
    ["clang", "-std=c99", "-xc"],
    ["g++", "-std=c++17", "-xc++"],
    ["clang++", "-std=c++17", "-xc++"],
]

SOUND = """\
#include <ctrl/ctrl.h>
Ctrl_NewType(float);
Ctrl_NewType(int);
CTRL_KERNEL_PROTO(fill, 1, GENERIC, 2, INVAL, float, value, OUT, HitTile_float, t);
CTRL_KERNEL(fill, GENERIC, float value, KHitTile_float t, { hit(t, threadId.x) = value; });
CTRL_HOST_TASK_PROTO(look, 1, IN, HitTile_float, t);
CTRL_HOST_TASK(look, HitTile_float t) { (void)t; }
void issue(PCtrl ctrl, HitTile_float reals, HitTile_int integers) {
    Ctrl_Launch(ctrl, fill, Ctrl_Threads(1), 1.0f, reals);
    Ctrl_HostTask(ctrl, look, reals);
}
"""

WRONG_TILE = "incompatible type|could not convert|no matching function"

# What to replace in SOUND, with what, and a pattern for the first error.
MISTAKES = {
    "missing argument": ("1.0f, reals)", "1.0f)", "too few arguments|no matching function"),
    "extra argument": (
        "1.0f, reals)",
        "1.0f, reals, 2)",
        "too many arguments|no matching function",
    ),
    "tile of another type": ("1.0f, reals)", "1.0f, integers)", WRONG_TILE),
    "host task's tile of another type": ("look, reals)", "look, integers)", WRONG_TILE),
    "pointer": ("INVAL, float,", "INVAL, float *,", "a kernel cannot take the pointer value"),
    "top-level comma": ("{ hit(t,", "{ int i, j; hit(t,", r"write such a body as \(\{ \.\.\. \}\)"),
    "kernel's parameters": ("GENERIC, float value", "GENERIC, int value", "kernel fill differ"),
    "host task's parameters": ("look, HitTile_float t", "look, HitTile_int t", "task look differ"),
    "kind": ("(fill, GENERIC,", "(fill, CPU,", "ctrl_prototype_of_fill_lists_CPU"),
    "host task that reduces": ("1, IN,", "1, REDUCE_SUM,", "a host task cannot reduce"),
}


class Macros(InstalledTest):
    def require(self, compiler):
        if not shutil.which(compiler[0]):
            self.skipTest(f"{compiler[0]} is not installed")

    def test_every_macro_compiles_in_silence_and_works(self):
        source = SOURCE / "tests/macros/every_macro.c"
        flags = self.pkg_config("--cflags", "--libs")
        for compiler in COMPILERS:
            with self.subTest(compiler[0]):
                self.require(compiler)
                result = self.attempt(*compiler, "-O2", *WARNINGS, source, *flags, "-o", "sample")
                self.assertEqual(result.stderr, "")
                self.output_of("./sample")

    def test_first_error_names_the_mistake(self):
        flags = ["-fsyntax-only", *self.pkg_config("--cflags")]

        def diagnose(compiler, text):
            (self.scratch / "user.c").write_text(text)
            return self.attempt(*compiler, *flags, "user.c", LC_ALL="C").stderr

        for compiler in COMPILERS:
            with self.subTest(compiler[0]):
                self.require(compiler)
                self.assertEqual(diagnose(compiler, SOUND), "")
                for name, (old, new, pattern) in MISTAKES.items():
                    with self.subTest(f"{compiler[0]}: {name}"):
                        self.assertEqual(SOUND.count(old), 1)
                        messages = diagnose(compiler, SOUND.replace(old, new))
                        errors = [line for line in messages.splitlines() if "error: " in line]
                        self.assertTrue(errors, "it compiles")
                        self.assertRegex(errors[0], pattern)
                        self.assertIn("user.c:", messages)
