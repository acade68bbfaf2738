//! Windows paths, which the cwd's form selects on any machine.

use serde_json::json;

use super::*;

fn from(cwd: &str, args: &[&str]) -> Value {
    answer(&monorepo(), ".", &[&["--no-fs", "--cwd", cwd], args].concat())
}

#[test]
fn every_spelling_of_the_cwd_is_redundant() {
    for target in [
        r"'C:\Work\App'",
        r#""c:\work\app""#,
        r"C:\\Work\\App",
        "C:/WORK/App/",
        "/c/work/app",
        "/mnt/c/Work/App",
        "$(pwd)",
    ] {
        let answer = from(r"C:\Work\App", &[&format!("cd {target} && ls")]);
        assert_eq!(
            (&answer["end"]["dir"], &answer["fixed"]),
            (&json!(r"C:\Work\App"), &json!("ls")),
            "{target}"
        );
    }
}

#[test]
fn answers_are_spelled_as_the_cwd_is() {
    for (cwd, end) in [(r"C:\Work\App", r"C:\Work\Lib\src"), ("c:/Work/App", "c:/Work/Lib/src")] {
        assert_eq!(from(cwd, &["cd /c/work/Lib && cd src"])["end"]["dir"], end);
    }
    assert_eq!(
        from(r"C:\Work", &["--env", r"HOME=D:\Users\me", "cd ~/code"])["end"]["dir"],
        r"D:\Users\me\code"
    );
    assert_eq!(from(r"\\server\share\app", &["cd web"])["end"]["dir"], r"\\server\share\app\web");
}

#[test]
fn a_directory_loads_once_whatever_its_case() {
    let answer = from(r"C:\Work", &["cat Web/a.ts; sed -i s/a/b/ C:/work/web/b.ts"]);
    assert_eq!(
        answer["load"],
        json!([{"dir": r"C:\Work", "via": ["cwd"]}, {"dir": r"C:\Work\Web", "via": ["read", "write"]}])
    );
}

#[test]
fn bash_eats_unquoted_backslashes() {
    for command in [r"cd C:\Work\web && ls", r"cd /d C:\Work\web && ls"] {
        let answer = from(r"C:\Work", &[command]);
        assert_eq!(answer["end"]["dir"], r"C:\Work");
        assert!(
            answer["diagnostics"][0]["message"].as_str().unwrap().ends_with("Run: cd C:/Work/web && ls"),
            "{answer}"
        );
    }
    assert_eq!(from(r"C:\Work", &[r"git -C C:\Work\web status"])["load"].as_array().unwrap().len(), 1);
}

#[test]
fn a_posix_cwd_is_never_taken_for_a_drive() {
    let answer = from("/c/Work", &["cd /c/work"]);
    assert_eq!((&answer["end"]["dir"], &answer["diagnostics"]), (&json!("/c/work"), &json!([])));
}

#[test]
fn cmd_is_passed_over() {
    let answer = from(r"C:\Work", &["--shell", "cmd", "cd .; dir"]);
    assert_eq!(
        (&answer["end"]["dir"], &answer["segments"], &answer["fixed"]),
        (&json!(null), &json!([]), &json!(null))
    );
    let answer = from(r"C:\Work", &[r#"cmd.exe /c "cd web && dir""#]);
    assert_eq!((&answer["end"]["dir"], answer["load"].as_array().unwrap().len()), (&json!(r"C:\Work"), 1));
}

#[test]
fn powershell_follows_drives_shares_and_either_separator() {
    for (command, end) in [
        (r"cd web\src", json!(r"C:\Work\web\src")),
        ("Set-Location c:/WORK/web", json!(r"C:\Work\web")),
        (r"cd D:\other; cd \top", json!(r"D:\top")),
        ("cd /c/work", json!(r"C:\c\work")),
        (r"cd\", json!(r"C:\")),
        (r"cd \\server\share\a; cd ..\b", json!(r"\\server\share\b")),
        (r#"$r = "$PWD\web"; mkdir $r; cd (Join-Path $r 'src')"#, json!(r"C:\Work\web\src")),
        (r"cd ~\lab", json!(r"C:\Users\me\lab")),
        (r"cd $env:UserProfile", json!(r"C:\Users\me")),
        (r"cd ..\..\..", json!(null)),
        (r"cd \\server\share; cd ..", json!(null)),
        ("D:", json!(null)),
        ("cd D:src", json!(null)),
        (r"cd HKLM:\Software", json!(null)),
        ("cd web.", json!(null)),
        ("cd", json!(null)),
        ("cd web; cd -", json!(null)),
    ] {
        let answer =
            from(r"C:\Work", &["--shell", "powershell", "--env", r"USERPROFILE=C:\Users\me", command]);
        assert_eq!(answer["end"]["dir"], end, "{command}");
    }
}

#[test]
fn powershell_on_windows_has_its_own_aliases_and_programs() {
    for (shell, command) in [
        ("powershell", r"cat -Tail 3 web\a.ts"),
        ("powershell", r"rm -r -fo .\web\a.ts"),
        ("powershell", r"GIT.EXE -C web status"),
        ("powershell", r"npm.cmd --prefix C:\Work\web test"),
        ("powershell", r"& 'C:\Program Files\Git\bin\bash.exe' -lc 'cat web/a.ts'"),
        ("powershell", r"Get-Item HKLM:\Software\x, Env:\PATH, web\a.ts"),
        ("bash", r#"powershell.exe -NoProfile -Command "cd web; ls""#),
    ] {
        let answer = from(r"C:\Work", &["--shell", shell, command]);
        let dirs: Vec<_> = answer["load"].as_array().unwrap().iter().map(|load| &load["dir"]).collect();
        assert_eq!(dirs, [r"C:\Work", r"C:\Work\web"], "{command}");
    }
}
