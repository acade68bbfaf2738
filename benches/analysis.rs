//! The whole analysis in process, without the disk, beside a bare tree-sitter parse.

mod support;

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use tree_sitter::{Language, Parser};
use whither::{Request, Shell};

fn requests(commands: &[String], shell: Shell) -> Vec<Request> {
    let request = |command| {
        let mut request = Request::new(command, "/home/user/repo");
        request.shell = shell;
        request.no_fs = true;
        request.env.insert("HOME".into(), "/home/user".into());
        request
    };
    commands.iter().map(request).collect()
}

fn measure(criterion: &mut Criterion, name: &str, grammar: Language, requests: &[Request]) {
    let mut parser = Parser::new();
    parser.set_language(&grammar).unwrap();
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(requests.len() as u64)).sample_size(10);
    group.bench_function("bare parse", |bencher| {
        bencher.iter(|| {
            requests.iter().for_each(|request| drop(black_box(parser.parse(&request.command, None))))
        });
    });
    group.bench_function("analyze", |bencher| {
        bencher.iter(|| requests.iter().for_each(|request| drop(black_box(whither::analyze(request)))));
    });
    group.finish();
}

fn bash(criterion: &mut Criterion) {
    let commands = support::commands();
    let requests = requests(&commands, Shell::Bash);
    measure(criterion, "Bash", tree_sitter_bash::LANGUAGE.into(), &requests);
    support::compare_with_parse("whither::analyze", &commands, |index| whither::analyze(&requests[index]));
}

fn powershell(criterion: &mut Criterion) {
    let requests = requests(&support::powershell_commands(), Shell::Powershell);
    measure(criterion, "PowerShell", tree_sitter_powershell::LANGUAGE.into(), &requests);
}

criterion_group!(benches, bash, powershell);
criterion_main!(benches);
