//! What a PowerShell command touches, and its findings.

use whither::{Answer, Request, Shell, ShellModel, Via};

use crate::support::Scratch;

fn project() -> Scratch {
    let scratch = Scratch::new(&["web/src/a.ts", "web/two words/b.ts", "api/main.rs", "docs/it's.md"]);
    scratch.write("package.json", r#"{"scripts": {"verify": "true"}}"#);
    scratch.write("web/package.json", r#"{"scripts": {"lint": "true"}}"#);
    scratch
}

fn request(scratch: &Scratch, dir: &str, command: &str) -> Request {
    let mut request = Request::new(command, scratch.path(dir).to_str().unwrap());
    (request.shell, request.shell_model) = (Shell::Powershell, Some(ShellModel::Fresh));
    request
}

fn analyze(scratch: &Scratch, dir: &str, command: &str) -> Answer {
    whither::analyze(&request(scratch, dir, command)).unwrap()
}

/// Each path that is touched, after how.
fn touches(scratch: &Scratch, answer: &Answer) -> String {
    let top = format!("{}/", scratch.path("web").parent().unwrap().display());
    let named = answer.touches.iter().filter(|touch| touch.via != Via::Cwd);
    let each = named.map(|touch| format!("{:?} {}", touch.via, touch.path.replace(&top, "")));
    each.collect::<Vec<_>>().join(", ")
}

#[test]
fn cmdlets_and_programs_touch_their_paths() {
    let scratch = project();
    let cases = [
        (r"Get-Content -LiteralPath 'web\src\a.ts' | Select-Object -First 20", "Read web/src/a.ts"),
        ("GC -Tot 5 -pat web/src/a.ts, api/main.rs", "Read web/src/a.ts, Read api/main.rs"),
        ("Select-String api web/src/*.ts -Context 1,2", "Read web/src/a.ts"),
        ("sls -Pattern web -Path 'api/main.rs','docs/it''s.md'", "Read api/main.rs, Read docs/it's.md"),
        ("gci web api -Recurse", "Read web"),
        (
            "'web' | Set-Content api/new.rs; 'x' >> docs/log; p1 2>web/log",
            "Write api/new.rs, Write docs/log, Write web/log",
        ),
        ("Set-Content -Value web -Path api/new.rs", "Write api/new.rs"),
        ("New-Item -Path web -Name new.ts -ItemType File", "Write web/new.ts"),
        ("Copy-Item web/src/a.ts -Destination api", "Read web/src/a.ts, Write api"),
        ("Rename-Item web/src/a.ts b.ts", "Write web/src/a.ts, Write web/src/b.ts"),
        ("Remove-Item web/src -Recurse -WhatIf", "Read web/src"),
        ("gci web -Recurse | ? Name -like *.ts | Remove-Item", "Read web, Write web"),
        ("$p = @{ Path = 'api/main.rs'; Raw = $true }; gc @p", "Read api/main.rs"),
        ("foreach ($f in 'src/a.ts', 'b.ts') { gc (Join-Path web $f) }", "Read web/src/a.ts, Read web/b.ts"),
        ("gc \"web/src/$name.ts\"", "Read web/src"),
        ("cd web; [System.IO.File]::WriteAllText('api/main.rs', 'web')", "Cd web, Write api/main.rs"),
        ("[IO.File]::ReadAllText((Resolve-Path web/src/a.ts)).Length", "Read web/src/a.ts"),
        ("git -C web status; rg main api", "Flag web, Read api"),
        ("Start-Process git -ArgumentList 'add src' -WorkingDirectory web -Wait", "Flag web, Read web/src"),
        (
            "@'\n*** Begin Patch\n*** Update File: web/src/a.ts\n*** End Patch\n'@ | apply_patch",
            "Write web/src/a.ts",
        ),
        ("bash -c 'cd web && cat src/a.ts'", "Cd web, Read web/src/a.ts"),
        ("Write-Host web; echo 'gc api/main.rs' # gc docs", ""),
        ("Get-Item Env:web; Remove-Item Env:\\api", ""),
        // Loading goes on as if the shell had stayed.
        ("iex $code; gc api/main.rs", "Read api/main.rs"),
        ("cd $somewhere; gc api/main.rs", "Read api/main.rs"),
        ("cd web; ./gradlew test; gc src/a.ts", "Cd web, Read web/src/a.ts"),
        (r"gc $PWD\api\main.rs", "Read api/main.rs"),
    ];
    let found = cases.map(|(command, _)| (command, touches(&scratch, &analyze(&scratch, ".", command))));
    let wrong: Vec<_> =
        found.iter().zip(cases).filter(|(found, case)| found.1 != case.1).map(|it| it.0).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_literal_command_is_followed_under_bash() {
    let scratch = project();
    let mut request =
        request(&scratch, ".", "pwsh -NoProfile -Command 'cd web; gc src\\a.ts; npm test' && ls");
    request.shell = Shell::Bash;
    let answer = whither::analyze(&request).unwrap();
    assert_eq!(touches(&scratch, &answer), "Cd web, Read web/src/a.ts");
    let npm = answer.segments.iter().find(|segment| segment.program.as_deref() == Some("npm")).unwrap();
    assert_eq!(npm.dirs, Some(vec![scratch.path("web").to_str().unwrap().to_owned()]));
    assert_eq!(answer.end.dir, Some(answer.cwd));
}

#[test]
fn no_fix_or_probe_reaches_into_a_nested_script() {
    let scratch = project();
    for command in [r#"pwsh -c "'.' | cd; npm test"; ls"#, r#"pwsh -c 'bash -c $env:X; git -C . status'; ls"#]
    {
        let mut request = request(&scratch, ".", command);
        request.shell = Shell::Bash;
        assert_eq!(whither::analyze(&request).unwrap().fixed, None, "{command}");
        let call = command.strip_suffix("; ls").unwrap();
        assert!(whither::probe::wrap(&request, "/out").unwrap().contains(call), "{command}");
    }
}

#[test]
fn only_a_whole_file_counts_as_printed() {
    let scratch = project();
    for (command, is_printed) in [
        ("Get-Content -Raw api/main.rs", true),
        ("Get-Content api/main.rs -TotalCount 5", false),
        ("Get-Content api/main.rs | Select-Object -First 5", false),
        ("$t = Get-Content api/main.rs", false),
        ("if ($x) { Get-Content api/main.rs }", false),
    ] {
        assert_eq!(analyze(&scratch, ".", command).touches[1].printed, is_printed, "{command}");
    }
}

#[test]
fn findings_suggest_what_every_version_can_run() {
    let scratch = project();
    let cases = [
        ("Set-Location .; git status", "redundant-cd", "Leave the cd out."),
        ("Set-Location src", "lost-cd", "To work there, run: Set-Location src; YOUR_COMMAND"),
        ("cd web; npm run lint", "repeated-cd", "Run: npm run lint"),
        ("cd web && npm run lint", "repeated-cd", "Run: npm run lint"),
        ("cd api; gci", "missing-dir", "Run: cd ../api; gci"),
        ("cd api && gci", "missing-dir", "Use: cd ../api"),
        ("cd two words; gci", "missing-dir", "Run: cd 'two words'; gci"),
        (r"Get-Content web\src\a.ts", "wrong-dir", r"Run: Get-Content src\a.ts"),
        ("gc \"docs/it's.md\"", "wrong-dir", "Run: gc '../docs/it''s.md'"),
        ("git diff -- web/src", "wrong-dir", "Run: git diff -- src"),
        ("npm run verify", "wrong-dir", "Run: Set-Location ..; npm run verify"),
        (
            "npm run verify | Out-Host; gci",
            "wrong-dir",
            "Run: Push-Location ..; npm run verify | Out-Host; Pop-Location; gci",
        ),
        ("Remove-Item web/src/a.ts", "wrong-dir", "Check which you meant."),
    ];
    for (command, rule, ending) in cases {
        let answer = analyze(&scratch, "web", command);
        let [finding] = &answer.diagnostics[..] else { panic!("{command}: {:?}", answer.diagnostics) };
        assert!(finding.rule.name() == rule && finding.message.ends_with(ending), "{command}: {finding:?}");
        assert_eq!(answer.fixed, None, "{command}");
        assert_eq!(whither::probe::wrap(&request(&scratch, "web", command), "/out").unwrap(), command);
    }
}

#[test]
fn a_command_that_only_looks_has_no_finding() {
    let scratch = project();
    for command in [
        "Test-Path web/src/a.ts",
        "if (Test-Path api) { cd api; gci }",
        "cd api -ErrorAction SilentlyContinue; gci",
        "$ErrorActionPreference = 'SilentlyContinue'; gc api/main.rs",
        "gc api/main.rs 2>$null",
        "try { cd api -ea Stop } catch { cd ../api }; gci",
        "cd api || cd ../api; gci",
        "if ($env:CI) { gc api/main.rs }",
        "if ($env:CI) { cd web; gci }",
        "$d = 1; if ($env:CI) { $d = 2 }; if ($d -eq 2) { gc api/main.rs }",
        "if ($env:CI) { exit }; gc api/main.rs",
        "p1; if ($LASTEXITCODE -ne 0) { gc api/main.rs }",
        "cd ..; [IO.File]::ReadAllText('src/a.ts')",
        "Copy-Item src api/src -Recurse",
        "gc api/main.rs; \"unfinished",
    ] {
        assert_eq!(analyze(&scratch, "web", command).diagnostics, [], "{command}");
    }
}

#[test]
fn prohibitions_hold_for_programs_and_cmdlets() {
    let scratch = project();
    let entries = "[[forbid]]\ncommand = 'npm'\nunder = 'web'\nreason = 'No.'\n[[forbid]]\nwrite = 'api/**'\nreason = 'No.'\n";
    scratch.write("whither.toml", entries);
    for (command, is_forbidden) in [
        ("Push-Location web; npm install", true),
        ("Start-Process npm install -WorkingDirectory web", true),
        (r"'x' | Out-File api\main.rs", true),
        ("[IO.File]::AppendAllText('api/main.rs', 'x')", true),
        ("npm install; Write-Host 'cd web; npm install'; Copy-Item api/main.rs docs", false),
    ] {
        let findings = analyze(&scratch, ".", command).diagnostics;
        assert_eq!(findings.iter().any(|it| it.rule.name() == "forbidden"), is_forbidden, "{command}");
    }
}

#[test]
fn a_cmdlets_write_can_leave_a_worktree() {
    let scratch = project();
    scratch.commit();
    scratch.git("worktree add .worktrees/a");
    for command in [
        "Set-Content ../../api/main.rs x",
        "[IO.File]::WriteAllText('../../api/main.rs', 'x')",
        "gci ../../api | ri",
        "Move-Item api/main.rs ../../docs",
        "cd ../..; git commit -am x",
    ] {
        let rules: Vec<_> =
            analyze(&scratch, ".worktrees/a", command).diagnostics.iter().map(|it| it.rule.name()).collect();
        assert_eq!(rules, ["leaves-worktree"], "{command}");
    }
}
