# Part of ./dev: the formatters and linters. Each runs even if an earlier one complains.

# list_sources EXTENSION...: the checkout's files of those kinds, each ended by a null.
list_sources() {
    local IFS='|'
    find . -regextype posix-extended \( -path './build*' -o -path './.*' -o -samefile "$build" \) \
        -prune -o -type f -regex ".*\.($*)" -print0
}

lint_format() {
    list_sources c h cpp hpp cu cuh | xargs -0 clang-format --dry-run --Werror
}

lint_shell() {
    shellcheck --shell=bash --external-sources --check-sourced --source-path=. dev .ci/run
}

lint_python() {
    local tools=$build/lint-tools/bin
    list_sources py pyi | xargs -0 "$tools/ruff" check --no-cache &&
        list_sources py pyi | xargs -0 "$tools/ruff" format --no-cache --check &&
        list_sources py pyi | sed -z '\|/tests/|d' |
        xargs -0 --no-run-if-empty "$tools/mypy" --strict --cache-dir "$build/mypy" \
            --python-executable "$build/python-tools/bin/python"
}

lint_tidy() {
    # clang-tidy cannot read gcc's precompiled headers.
    configure lint -DCTRL_BUILD_TESTS=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON &&
        cmake --build "$build/lint" --target ctrl-generated-headers &&
        run-clang-tidy-22 -p "$build/lint" -config-file .clang-tidy -j "$jobs" -quiet \
            '\.(c|cpp|cxx)$'
}

lint() {
    local step failed=()
    install_python_packages lint-tools "$root/scripts/lint-requirements.txt"
    cd "$root"
    for step in format shell python tidy; do
        "lint_$step" || failed+=("$step")
    done
    if ((${#failed[@]})); then
        echo "dev: lint failed: ${failed[*]}" >&2
        return 1
    fi
}
