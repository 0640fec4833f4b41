"""Ctrl-C, exit, fork and the checker, each in an interpreter of its own."""

import signal
import textwrap
from unittest import mock

import numpy as np
from support import TEXT_DEVICES, Test

# It ends when the host sets a flag, on a device that works in the host's memory.
SPIN = """__kernel void spin(__global volatile const int *a, __global int *b) {
    while (a[0] == 0) {}
    b[0] = 1;
}"""
INTERRUPT = """
import os, signal, threading, time
def interrupt_soon():
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
"""


class Process(Test):
    def check(self, text, output, *arguments, status=0):
        done = self.script(INTERRUPT + textwrap.dedent(text), *arguments)
        self.assertEqual((done.returncode, done.stdout), (status, output), done.stderr)
        return done.stderr

    def test_every_wait_answers_ctrl_c_and_can_be_repeated(self):
        text = """
            c, gate, values = ctrl.open("cpu"), threading.Event(), np.ones(4, "f4")
            x = ctrl.wrap(values)
            c.host_task(lambda _: gate.wait(), ctrl.IO(x))
            c.launch(saxpy, 1, x, x)
            strict, y = ctrl.open("cpu", "sync"), np.ones(100_000, "f4")
            for wait in [c.sync, c.close, x.get, lambda: ctrl.wrap(values),
                         lambda: strict.launch(saxpy, 1, x, x),
                         lambda: c.launch(saxpy, 1, x, y, threads=4)]:
                try:
                    interrupt_soon()
                    wait()
                except KeyboardInterrupt:
                    print("interrupted")
            gate.set()
            c.close()
            print(x[0], y[0])
        """
        self.assertEqual(self.check(text, "interrupted\n" * 6 + "4.0 5.0\n"), "")

    @mock.patch.dict("os.environ", CTRL_CHECK="1")
    def test_the_checker_names_the_line_of_a_body(self):
        text = """
            shift = ctrl.kernel("shift(IO float a)", "\\nhit(a, threadId.x + 1) = 1;")
            try:
                ctrl.open("cpu", "sync").launch(shift, ctrl.zeros(5, "float32"))
            except ctrl.Error as error:
                print(str(error).split("failed: ")[1].split(", which")[0])
        """
        self.check(text, "<body of shift>:2: thread (4) writes element (5) of tile 'a'\n")

    def test_a_call_answers_ctrl_c(self):
        device = self.device("opencl")
        text = """
            import sys
            spin = ctrl.load(sys.argv[1], sys.argv[2])
            flags = np.frombuffer(__import__("mmap").mmap(-1, 4 << 17), np.int32)
            try:
                if not spin.device.shares_host_memory:
                    raise KeyboardInterrupt
                interrupt_soon()
                spin(flags)
            except KeyboardInterrupt:
                flags[0] = 1
                print(spin(flags))
        """
        path = self.describe("spin", SPIN, [("a", "int", 1 << 17)], [("b", "int", None)])
        self.check(text, "1\n", path, device)

    def test_exit_finishes_the_work_in_flight(self):
        for device in TEXT_DEVICES:
            path = self.folder() / "y"
            text = f"""
                c = ctrl.open("{device}")
                x, y = ctrl.tile([1] * 4, "f4"), ctrl.wrap(np.memmap("{path}", "f4", "w+", shape=4))
                c.host_task(lambda _: time.sleep(0.1), ctrl.IO(x))
                for _ in range(3):
                    c.host_task(lambda y: print(y[0]), y)
                    c.launch(saxpy, 1, x, y)
            """
            self.assertEqual(self.check(text, "0.0\n1.0\n2.0\n"), "")
            self.assertEqual(np.fromfile(path, "f4").tolist(), [3] * 4)

    def test_a_failure_that_nobody_saw_ends_the_program_non_zero(self):
        text = """
            c = ctrl.open("cpu")
            c.host_task(lambda: 1 / 0)
            print("done")
        """
        self.assertIn("ZeroDivisionError", self.check(text, "done\n", status=1))

    def test_ctrl_c_ends_a_program_whose_task_never_does(self):
        for last in "c.sync()", "pass":
            text = f"""
                c = ctrl.open("cpu")
                def endless():
                    time.sleep(0.2)
                    os.kill(os.getpid(), signal.SIGINT)
                    while True:
                        time.sleep(0.0001)
                c.host_task(endless)
                print("issued")
                {last}
            """
            self.assertIn("KeyboardInterrupt", self.check(text, "issued\n", status=-signal.SIGINT))

    def test_daemon_threads_may_be_anywhere_at_exit(self):
        text = """
            c = ctrl.open("cpu")
            def work(started):
                y = ctrl.zeros(3, "f4")
                while True:
                    c.launch(saxpy, 1, [1, 2, 3], y)
                    y.get()
                    started.set()
            for started in [threading.Event() for _ in range(3)]:
                threading.Thread(target=work, args=(started,), daemon=True).start()
                started.wait()
        """
        self.assertEqual(self.check(text, ""), "")

    def test_the_child_of_a_fork_gets_an_error_and_exits(self):
        text = """
            import sys, warnings
            warnings.simplefilter("ignore")
            c, gate, x = ctrl.open("cpu"), threading.Event(), ctrl.wrap(np.ones(4, "f4"))
            c.host_task(lambda _: gate.wait(), ctrl.IO(x))
            if os.fork() == 0:
                for call in x.get, c.sync, ctrl.open, lambda: ctrl.wrap(np.ones(1)):
                    try:
                        call()
                    except ValueError as error:
                        print("after a fork" in str(error))
                del x, c, call
                sys.exit(5)
            print(os.waitstatus_to_exitcode(os.wait()[1]))
            gate.set()
            print(x[0])
        """
        self.assertEqual(self.check(text, "True\n" * 4 + "5\n1.0\n"), "")

    def test_a_child_forked_before_any_use_has_libctrl(self):
        text = """
            if os.fork() == 0:
                y = np.ones(2, "f4")
                ctrl.open("cpu").launch(saxpy, 2, [1, 2], y)
                print(y)
            else:
                print(os.wait()[1])
        """
        self.check(text, "[3. 5.]\n0\n")
