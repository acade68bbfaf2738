//! Commands at and beyond the limits, for the tests and the benchmark.

/// What a long, ordinary command repeats. `#` stands for a counter.
pub const ORDINARY: [(&str, &str); 8] = [
    ("&& chain", "npm run task# && "),
    ("pipeline", "grep -v word# | "),
    ("lines", "sed -n '1,20p' packages/web/file#.ts\n"),
    ("cds", "cd packages/web; ls; cd ../..\n"),
    ("variables", "name#=value#; echo \"$name#\"\n"),
    ("writes", "echo text > file#.txt\n"),
    ("heredocs", "cat <<E\nline # of $HOME\nE\n"),
    ("branches", "if grep -q x file#; then echo yes; else echo no; fi\n"),
];

/// About `bytes` of `unit`, and then a cd to `packages`.
pub fn ordinary(unit: &str, bytes: usize) -> String {
    numbered(unit, bytes / (unit.len() + 4 * unit.matches('#').count())) + "true; cd packages"
}

fn numbered(unit: &str, count: usize) -> String {
    (0..count).map(|index| unit.replace('#', &format!("{index:05}"))).collect()
}

/// Makes `loop` a link to itself, and `a` to `h` links to `dir`.
#[cfg(unix)]
pub fn plant_link_loops(dir: &std::path::Path) {
    std::os::unix::fs::symlink("loop", dir.join("loop")).unwrap();
    for name in "abcdefgh".chars() {
        std::os::unix::fs::symlink(".", dir.join(name.to_string())).unwrap();
    }
}

pub fn hostile_powershell() -> Vec<(&'static str, String)> {
    let filled = |unit: &str| unit.repeat(1_000_000 / unit.len());
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "cd a" + &close.repeat(depth);
    vec![
        ("one word", filled("x")),
        ("many words", "gc ".to_owned() + &"a/b ".repeat(29_000)),
        ("many items", "gc ".to_owned() + &"a/b,".repeat(29_000) + "a"),
        ("many commands", filled("a;")),
        ("many cds", "cd .; ".repeat(5000)),
        ("long chain", "a && ".repeat(9000) + "a"),
        ("long pipeline", "a | ".repeat(9000) + "a"),
        ("long sum", "'a'+".repeat(20_000) + "1"),
        ("many blanks", "a".to_owned() + &filled(" ") + "b"),
        ("open strings", filled("@'\n")),
        ("open comments", filled("<# ")),
        ("open parentheses", filled("(")),
        ("stray signs", filled("} ] $a/b ")),
        ("deep blocks", nested("& { ", " }", 3000)),
        ("deep strings", nested("\"$(", ")\"", 3000)),
        ("deep pipelines", nested("1, 2 | % { cd b; ", " } | % { a }", 30)),
        ("deep finally", nested("try { a } finally { b; ", " }", 50)),
        ("recursion", "function f { f; f }; f".into()),
        ("own script", "$env:A = 'pwsh -c $env:A; pwsh -c $env:A'; pwsh -c $env:A".into()),
        ("endless loop", "while ($true) { cd a; $n += 'x'; mkdir $n }".into()),
        ("nested loops", nested("foreach ($i in 1..8) { ", " }", 12)),
        ("variable blow-up", "$a = 'xx'; ".to_owned() + &"$a = $a + $a; ".repeat(2000) + "cd $a"),
        (
            "list blow-up",
            "$a = 1, 2; ".to_owned() + &"$a = $a, $a; $a += $a; $h = @{ a = $h; b = $h }; ".repeat(500),
        ),
        ("state blow-up", numbered("if ($x) { $v# = 1 }; ", 2000)),
        ("long splat", format!("$h = @{{ {} }}; {}", numbered("a# = 1; ", 3000), "gc @h; ".repeat(1000))),
        ("long stack", "pushd .; ".repeat(5000)),
        ("glob through links", format!("gci {}; ", "*/".repeat(30)).repeat(1000)),
    ]
}

pub fn hostile() -> Vec<(&'static str, String)> {
    let filled = |unit: &str| unit.repeat(1_000_000 / unit.len());
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "cd a" + &close.repeat(depth);
    vec![
        ("too long", "x".repeat(4 << 20)),
        ("one word", filled("x")),
        ("many words", filled("a/b ")),
        ("many commands", "a;".repeat(29_000)),
        ("too many commands", filled("a;")),
        ("long && chain", "a&&".repeat(29_000) + "a"),
        ("long mixed chain", "a|b|c&&d||".repeat(7000) + "a"),
        ("open pipeline", "a|".repeat(29_000)),
        ("stray keywords", "then a;".repeat(14_000)),
        ("many substitutions", "$(a)".repeat(29_000)),
        ("many heredocs", "cat".to_owned() + &"<<E ".repeat(100_000) + &"\nE".repeat(100_000)),
        ("heredoc of variables", "cat <<E\n".to_owned() + &filled("$a ") + "\nE"),
        ("many case arms", "case $x in ".to_owned() + &numbered("#) cd a;;", 9000) + " esac"),
        ("many branches", "if a; then cd a; ".to_owned() + &"elif a; then cd b; ".repeat(7000) + "fi"),
        ("open arrays", filled("a=(")),
        ("open arithmetic", filled("$((")),
        ("open parentheses", filled("(")),
        ("deep subshells", nested("( ", " )", 100_000)),
        ("deep substitutions", nested("$(", ")", 100_000)),
        ("deep parameters", nested("${a:-", "}", 100_000)),
        ("deep arithmetic", format!("echo $(({}))", nested("(", ")", 100_000))),
        ("deep braces", nested("{a,", "}", 100_000)),
        ("deep wrappers", filled("env ")),
        ("deep eval", filled("eval ")),
        ("deep branches", nested("a || cd b; if a; then ", "; fi", 60)),
        ("recursion", "f() { f; f; }; f".into()),
        ("fork bomb", ":() { :|:& }; :".into()),
        ("eval quine", "x='eval $x; eval $x'; eval $x".into()),
        ("brace blow-up", "echo ".to_owned() + &"{a,b}".repeat(400)),
        ("many braces", "echo ".to_owned() + &filled("{1..999} ")),
        ("huge range", "for i in {1..999999999}; do cd a; done".into()),
        ("nested loops", nested("for i in {1..999}; do ", "; done", 8)),
        ("endless loop", "while a; do cd a; n=$n$n.; mkdir $n; done".into()),
        ("variable blow-up", "a=xx; ".to_owned() + &"a=$a$a; ".repeat(29_000) + "cd $a"),
        ("word blow-up", "a='x '; ".to_owned() + &"a=$a$a; ".repeat(16) + &"echo $a $a $a; ".repeat(20_000)),
        ("array blow-up", "a=(x); ".to_owned() + &"a=(\"${a[@]}\" \"${a[@]}\"); ".repeat(10_000)),
        ("pattern blow-up", format!("a={}; echo {}", "a".repeat(100_000), "${a%%*a*a*a*a*b} ".repeat(1000))),
        ("path blow-up", numbered("a && cd d#; ", 5000)),
        ("state blow-up", numbered("a && v#=1; ", 14_000)),
        ("disk blow-up", numbered("a && mkdir d#; ", 14_000)),
        ("deepening loop", "for d do cd a1/b/c/d/e/f; ls; x; done".into()),
        ("replacement blow-up", format!("a={}; echo {}", "a".repeat(90), "${a//*a*b/x} ".repeat(20_000))),
        ("long path", "cd a; ".repeat(29_000)),
        ("long stack", "pushd .; ".repeat(29_000)),
        ("deep mkdir", format!("mkdir -p {}x; ", "d/".repeat(1500)).repeat(200)),
        ("many findings", "cd .; ".repeat(29_000)),
        ("many failures", numbered("cd gone#; rm x#; ", 14_000)),
        ("many directories", "ls ".to_owned() + &numbered("a/#/x ", 90_000)),
        ("many real directories", "ls ".to_owned() + &numbered("#/x/y/z ", 15_000)),
        ("many members", "pnpm -F x test; ".repeat(29_000)),
        ("system glob", "cd /*/*/*/*; ls /*/*/*/*/*/*".into()),
        ("glob through links", format!("ls {}; ", "*/".repeat(30)).repeat(1000)),
        ("link loop", "cd loop; cd -P loop/x; cat loop/*; ".repeat(9000)),
    ]
}
