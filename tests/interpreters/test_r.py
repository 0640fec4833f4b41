"""The R package, built, installed and checked outside the checkout."""

import interpreter
from installation import SOURCE, WARNINGS

SCRIPTS = interpreter.HERE / "r"
RSCRIPT = ["Rscript", "--default-packages=stats,utils"]


class R(interpreter.InterpreterTest):
    programs = ["R", "make"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        rcpp = cls.output_of(*RSCRIPT, "-e", "cat(system.file('include', package = 'Rcpp'))")
        if not rcpp:
            cls.skip_for_lack_of("an interpreter", "Rcpp")
        cls.library = cls.scratch / "library"
        cls.library.mkdir()
        flags = cls.scratch / "Makevars"
        flags.write_text(f"CXX17FLAGS = -O0 {' '.join(WARNINGS)} -isystem {rcpp}\n")
        cls.environment |= {"R_LIBS": str(cls.library), "R_MAKEVARS_USER": str(flags)}
        # The check examines this installation, and needs its list of symbols.
        cls.environment["_R_SHLIB_BUILD_OBJECTS_SYMBOL_TABLES_"] = "TRUE"

        cls.output_of("R", "CMD", "build", SOURCE / "bindings/r")
        (cls.archive,) = cls.scratch.glob("ctrl_*.tar.gz")
        install = f"R CMD INSTALL {cls.archive.name} 2>&1"
        (cls.scratch / "install.log").write_text(cls.output_of("sh", "-c", install))

    def run_script(self, name, device):
        self.check_clean(*RSCRIPT, SCRIPTS / "checks.R", SCRIPTS / f"{name}.R", device)

    def test_r_cmd_check_finds_nothing(self):
        # With no repository to ask, it stays off the network.
        (self.scratch / "empty/src/contrib").mkdir(parents=True)
        (self.scratch / "empty/src/contrib/PACKAGES").touch()
        profile = self.scratch / "profile.R"
        profile.write_text(f"options(repos = c(CRAN = 'file://{self.scratch}/empty'))\n")
        options = ["--no-manual", "--install=check:install.log", f"--library={self.library}"]
        report = self.output_of(
            "R", "CMD", "check", *options, self.archive, R_PROFILE_USER=str(profile)
        )
        self.assertTrue("Status: OK" in report, report)

    def test_says_when_libctrl_is_missing(self):
        result = self.attempt(
            "R",
            "CMD",
            "INSTALL",
            "--library=.",
            self.archive,
            PKG_CONFIG_PATH="",
            PKG_CONFIG_LIBDIR="",
        )
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("PKG_CONFIG_PATH", result.stderr)

    def test_interrupts(self):
        self.run_script("interrupts", self.pocl())

    def test_saved_workspace(self):
        self.run_script("saving", self.pocl())
        self.run_script("restoring", self.pocl())

    def test_page(self):
        self.check_page("r.md", "r", "page.R", *RSCRIPT, "page.R")

    def test_benchmark(self):
        self.check_benchmark("call.R", *RSCRIPT)
