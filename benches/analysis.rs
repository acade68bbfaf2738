//! The whole analysis in process, without the disk, beside a bare tree-sitter parse.

mod support;

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use whither::{Request, Shell};

fn request(command: &str) -> Request {
    let mut request = Request::new(command, "/home/user/repo");
    request.no_fs = true;
    request.env.insert("HOME".into(), "/home/user".into());
    request
}

fn analysis(criterion: &mut Criterion) {
    let commands = support::commands();
    let requests: Vec<_> = commands.iter().map(|command| request(command)).collect();
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).unwrap();

    let mut group = criterion.benchmark_group("commands");
    group.throughput(Throughput::Elements(commands.len() as u64)).sample_size(10);
    group.bench_function("bare parse", |bencher| {
        bencher.iter(|| commands.iter().for_each(|command| drop(black_box(parser.parse(command, None)))));
    });
    group.bench_function("analyze", |bencher| {
        bencher.iter(|| requests.iter().for_each(|request| drop(black_box(whither::analyze(request)))));
    });
    group.finish();
    support::compare_with_parse("whither::analyze", &commands, |index| whither::analyze(&requests[index]));
}

fn powershell(criterion: &mut Criterion) {
    let commands = support::powershell_commands();
    let mut requests: Vec<_> = commands.iter().map(|command| request(command)).collect();
    requests.iter_mut().for_each(|request| request.shell = Shell::Powershell);
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_powershell::LANGUAGE.into()).unwrap();

    let mut group = criterion.benchmark_group("PowerShell commands");
    group.throughput(Throughput::Elements(commands.len() as u64)).sample_size(10);
    group.bench_function("bare parse", |bencher| {
        bencher.iter(|| commands.iter().for_each(|command| drop(black_box(parser.parse(command, None)))));
    });
    group.bench_function("analyze", |bencher| {
        bencher.iter(|| requests.iter().for_each(|request| drop(black_box(whither::analyze(request)))));
    });
    group.finish();
}

criterion_group!(benches, analysis, powershell);
criterion_main!(benches);
