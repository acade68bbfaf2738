//! Random PowerShell, of the kinds that agents write. None of it can leave the sandbox.

use proptest::prelude::*;
use proptest::sample::select;

/// `%` stands for a directory.
const MOVES: &[&str] = &[
    "cd %",
    "Set-Location %",
    "sl -LiteralPath %",
    "Set-Location -Path % -ErrorAction Stop",
    "CD -Lit:% -ea 0",
    "Push-Location %",
    "pushd % -ErrorAction SilentlyContinue",
    "Pop-Location",
    "popd",
    "cd % | Out-Null",
    "cd % 2>$null",
    "$null = Set-Location % -PassThru",
    "cd (Join-Path $PWD %)",
    "cd (Resolve-Path %)",
    "$d = '%'",
    "$script:d = '%'",
    "[string]$e = '%'",
    "$env:CHOSEN = '%'",
    "$h = @{ Path = '%' }; cd @h",
    "cd (Get-Item %).FullName",
    "'%' | cd",
    "New-Item -ItemType Directory -Force -Path % | Out-Null",
    "Get-ChildItem % | Out-Null",
    "$d = Join-Path $d %",
    "f %",
    "$d = g %",
];
const DIRS: &[&str] = &[
    "web", "web", "api", "api", "src", "web/src", "api\\src", "../api", "../web", "nope", "made", "shortcut",
    ".", "go.sh",
];
const OTHERS: &[&str] = &[
    "p1",
    "p1",
    "p2",
    "p2 a b 2>&1 | Select-Object -First 5",
    "p3 --flag=x > out.txt",
    "cd $d",
    "cd \"$d/src\"",
    "cd $e",
    "cd $env:CHOSEN",
    "cd $env:UNTOLD",
    "cd @/web",
    "cd ~",
    "cd -",
    "cd web && cd ..",
    "cd web api",
    "$old = Get-Location",
    "cd $old",
    "$ErrorActionPreference = 'Stop'",
    "$ErrorActionPreference = 'SilentlyContinue'",
    "$ErrorActionPreference = 'Continue'",
    "Get-Content target.txt",
    "Get-Content nope.txt",
    "$t = Get-Content package.json -Raw -ErrorAction Stop",
    "$t = [IO.File]::ReadAllText('target.txt')",
    "[IO.File]::ReadAllText('nope.txt')",
    "'x' | Set-Content made",
    "Set-Content -Path src/new.txt -Value 1",
    "Remove-Item made -Recurse -Force",
    "Remove-Item src -Recurse -Force -ErrorAction SilentlyContinue",
    "Move-Item src made",
    "Copy-Item web made -Recurse -Force",
    "mkdir made",
    "New-Item made",
    "Rename-Item src made",
    "Remove-Item made",
    "Copy-Item go.sh made",
    "Get-ChildItem -Directory | ForEach-Object { Push-Location $_.FullName; p2; Pop-Location }",
    "Get-ChildItem src/* | Out-Null",
    "Select-String -Path go.sh -Pattern x",
    "cd (Split-Path $PWD -Leaf)",
    "[void][IO.Directory]::CreateDirectory('made')",
    "$t = [int]'1'",
    "'x' > src/log.txt",
    "$d += '/src'",
    "Write-Error no",
    "Write-Host 'cd api'",
    "$t = @'\ncd api\n'@",
    "throw 'stop'",
    "exit 1",
    "return",
    "break",
    "continue",
    "$t = 1 / 0",
    "if ($LASTEXITCODE -ne 0) { exit 1 }",
    "if (-not $?) { throw 'failed' }",
    "bash -c 'cd web && p3'",
];
const TESTS: &[&str] = &[
    "Test-Path web",
    "-not (Test-Path made)",
    "Test-Path src -PathType Container",
    "$?",
    "$LASTEXITCODE -eq 0",
    "$true",
    "$d -eq 'WEB'",
    "$env:UNTOLD",
    "$d -and (Test-Path $d)",
];
/// `%` stands for a list of statements, and `#` for a test.
const COMPOUNDS: &[&str] = &[
    "if (#) { % }",
    "if (#) { % } else { % }",
    "if (#) {\n%\n} elseif (#) { % }",
    "try { % } catch { % }",
    "try { % } finally { % }",
    "try { % } catch { % } finally { % }",
    "Push-Location web; try { % } finally { Pop-Location }",
    "& { % }",
    ". { % }",
    "$t = $(%)",
    "$t = & { % }",
    "foreach ($d in 'web', 'api') { % }",
    "'web', 'api' | ForEach-Object { $d = $_; % }",
    "1..2 | ForEach-Object { % } | Out-Null",
    "1..2 | ForEach-Object { %; $_ } | ForEach-Object { % }",
    "$t = 1..2 | Where-Object { % }",
    "for ($i = 0; $i -lt 2; $i++) { % }",
    "do { % } while ($false)",
    "switch ($d) {\n'web' { % }\ndefault { % }\n}",
    "function k { % }; k",
    "& { % } && p2",
    "p1 && & { % }",
];
const PRELUDE: &str =
    "$d = 'web'; function f($d) { cd $d }; function g([string]$to = 'api') { return $to }; ";

fn simple() -> impl Strategy<Value = String> + Clone {
    let moves = (select(MOVES), select(DIRS)).prop_map(|(command, dir)| command.replace('%', dir));
    prop_oneof![moves, select(OTHERS).prop_map(String::from)]
}

fn list(statement: impl Strategy<Value = String>, most: usize) -> impl Strategy<Value = String> {
    (prop::collection::vec(statement, 1..=most), select(&["; ", "\n", "\r\n"][..]))
        .prop_map(|(all, gap)| all.join(gap))
}

pub fn command() -> impl Strategy<Value = String> {
    let link = || {
        (select(&["cd %", "pushd %", "p1", "p2", "gc %"][..]), select(DIRS))
            .prop_map(|(it, dir)| it.replace('%', dir))
    };
    let chain = (link(), select(&[" && ", " || "][..]), link())
        .prop_map(|(first, sign, second)| first + sign + &second);
    let statement = prop_oneof![6 => simple(), 1 => chain].prop_recursive(2, 6, 3, |inner| {
        let bodies = prop::collection::vec(list(inner, 3), 3);
        (select(COMPOUNDS), select(TESTS), bodies).prop_map(|(form, test, bodies)| {
            let parts = form.split('%').enumerate().map(|(index, part)| {
                let body = index.checked_sub(1).map_or("", |index| &bodies[index]);
                format!("{body}{}", part.replace('#', test))
            });
            parts.collect::<String>()
        })
    });
    list(prop_oneof![statement, simple()], 5).prop_map(|text| format!("{PRELUDE}{text}"))
}
