//! The header, the library's symbols, and what ends up in flash.

use std::collections::BTreeSet;
use std::path::Path;

use sdecert_tests::{exits, root};

use crate::package::{ON_THE_HOST, example};
use crate::toolchain::{Bench, TARGETS, Target, WARNINGS};

/// The names that `nm` lists with these options.
fn symbols(target: Target, options: &[&str], file: &Path) -> BTreeSet<String> {
    let listing = exits(0, target.tool("nm").arg("--just-symbols").args(options).arg(file)).0;
    listing.lines().map(str::to_owned).collect()
}

#[test]
fn the_header_is_also_cplusplus() {
    let mut compiler = Target::Chip.tool("g++");
    compiler.args(WARNINGS).args(["-std=c++11", "-fsyntax-only", "-x", "c++"]);
    exits(0, compiler.arg(root().join("firmware/c/include/sdecert.h")));
}

#[test]
fn the_library_exports_the_headers_names_and_no_others() {
    let header = std::fs::read_to_string(root().join("firmware/c/include/sdecert.h")).unwrap();
    let declarations = header.lines().filter(|l| l.contains('(') || l.starts_with("extern const"));
    let name = |line: &str| Some(line.split(['(', ';']).next()?.rsplit([' ', '*']).next()?.into());
    let mut names: BTreeSet<String> = declarations.filter_map(name).collect();
    names.retain(|name| name.starts_with("sdecert_"));
    for target in TARGETS {
        let exported = symbols(target, &["--extern-only", "--defined-only"], target.library());
        assert_eq!(exported, names, "{target:?}");
    }
}

/// So the hard-float archive also serves a `softfp` program. A struct may hold floats, so none may go
/// by value either.
#[test]
fn every_argument_and_result_is_an_integer_or_a_pointer() {
    let mut compiler = Target::Host.tool("gcc");
    let code =
        exits(0, compiler.args(["-E", "-P"]).arg(root().join("firmware/c/include/sdecert.h"))).0;
    let ours = &code[code.find("sdecert_").unwrap()..];
    let mut functions = 0;
    // Declarations and callbacks alike: `RESULT NAME(ARGUMENTS)` or `RESULT (*NAME)(ARGUMENTS)`.
    for declaration in ours.split([';', '{']).filter(|part| part.contains('(')) {
        let (head, arguments) = declaration.rsplit_once('(').unwrap();
        for part in arguments.split(',').chain(head.split('(').next()) {
            let integers = [
                "sdecert_status",
                "bool",
                "_Bool",
                "int",
                "int32_t",
                "uint32_t",
                "uint64_t",
                "size_t",
            ];
            let is_integer = integers.contains(&part.split_whitespace().next().unwrap());
            assert!(is_integer || part.contains('*'), "{part} in {declaration}");
        }
        functions += 1;
    }
    assert!(functions > 50, "{functions}");
}

#[test]
fn on_the_chip_it_needs_nothing_from_the_program_and_has_no_double_precision() {
    let library = Target::Chip.library();
    assert_eq!(symbols(Target::Chip, &["--undefined-only"], library), BTreeSet::new());
    let double = |name: &&String| name.starts_with("__aeabi_d") || name.ends_with("df3");
    assert_eq!(symbols(Target::Chip, &[], library).iter().find(double), None);
}

/// The bytes of flash of a program that names these, and its symbols.
fn footprint(target: Target, names: &[(&str, usize)]) -> (usize, BTreeSet<String>) {
    let define = |&(name, size): &(&str, usize)| format!("-D{name}={size}");
    let options: Vec<_> = names.iter().map(define).collect();
    let bench = Bench::new(&[]);
    let program = bench.link(target, "tests/c_library/programs/footprint.c", &options);
    let report = exits(0, Target::Chip.tool("size").arg(&program)).0;
    let flash = report.split_whitespace().nth(6).unwrap().parse().unwrap();
    (flash, symbols(Target::Chip, &["--demangle"], &program))
}

#[test]
fn only_the_jobs_that_a_program_names_end_up_in_its_flash() {
    let (bare, _) = footprint(Target::Chip, &[]);
    for (name, size, budget) in [
        ("LEARNER", 1, 64_000),
        ("LEARNER", 4, 79_000),
        ("LEARNER", 8, 83_000),
        ("SMOOTHER", 1, 50_000),
        ("SMOOTHER", 3, 58_000),
    ] {
        let (flash, symbols) = footprint(Target::Chip, &[(name, size)]);
        println!("{name} {size}: {} bytes of flash", flash - bare);
        assert!(flash - bare <= budget, "{name} {size} takes {} bytes", flash - bare);
        let has = |job| symbols.iter().any(|symbol| symbol.contains(job));
        let jobs = ["sdecert_core::monitor::", "sdecert_core::reconstruct::"].map(has);
        assert_eq!(jobs, [name == "LEARNER", name == "SMOOTHER"], "{name} {size}");
        let filters = ["::filter::", "::learn::", "::filtering::", "::equations::"];
        assert_eq!(filters.into_iter().find(|&part| has(part)), None, "{name} {size}");
    }
    for (learner, filter, budget) in [(3, 2, 124_000), (12, 6, 136_000)] {
        let flash = footprint(Target::Chip, &[("LEARNER", learner), ("FILTER", filter)]).0 - bare;
        println!("LEARNER {learner}, FILTER {filter}: {flash} bytes of flash");
        assert!(flash <= budget, "FILTER {filter} takes {flash} bytes");
    }
}

/// A size that was there already would cost nothing more when named.
#[test]
fn only_the_sizes_that_a_program_names_end_up_in_its_flash() {
    for (name, sizes) in [
        ("LEARNER", &[1, 3, 4, 5, 6, 7, 8, 12][..]),
        ("FILTER", &[1, 3, 4, 5, 6]),
        ("SMOOTHER", &[1, 3, 4]),
    ] {
        let second = &*format!("SECOND_{name}");
        let flash = |size| footprint(Target::Chip, &[("LEARNER", 2), (name, 2), (second, size)]).0;
        let alone = flash(2);
        for &size in sizes {
            let added = flash(size) - alone;
            println!("{second} {size}: {added} bytes of flash");
            assert!(added > 3000, "{name} {size} adds only {added} bytes");
        }
    }
}

/// The budgets are in the order in which `costs.c` prints its figures.
fn assert_costs_within(target: Target, budgets: [usize; 12]) {
    let bench =
        Bench::new(&["models/battery.toml", "models/filter/motor.toml", "models/lorenz.toml"]);
    let printed = bench.run_counting(target, "tests/c_library/programs/costs.c");
    println!("{printed}");
    let figures: Vec<usize> = printed.split_whitespace().filter_map(|x| x.parse().ok()).collect();
    assert_eq!(figures.len(), budgets.len());
    for (work, index) in [("one reading", 10), ("one certificate", 11)] {
        let build = if target == Target::Chip { "size" } else { "speed" };
        println!(
            "figure\tThe C archive for {build}: {work}\t{}\t{}",
            figures[index], budgets[index]
        );
    }
    assert!(figures.iter().zip(budgets).all(|(&used, budget)| used <= budget), "{printed}");
}

#[test]
fn memory_stack_and_instructions_stay_within_their_budgets() {
    let budgets =
        [34_000, 5000, 5500, 100, 25_000, 6000, 70_000, 100, 76_000, 7000, 2300, 17_000_000];
    assert_costs_within(Target::Chip, budgets);
}

#[test]
#[ignore = "builds one more archive"]
fn packaged_for_speed_it_takes_fewer_instructions_for_the_same_bits() {
    let budgets =
        [34_000, 5000, 5500, 100, 25_000, 6000, 70_000, 100, 76_000, 7000, 1200, 8_000_000];
    assert_costs_within(Target::FastChip, budgets);
    for names in [&[("LEARNER", 4)][..], &[("LEARNER", 3), ("FILTER", 2)]] {
        let flash = footprint(Target::FastChip, names).0 - footprint(Target::FastChip, &[]).0;
        println!("{names:?}: {flash} bytes of flash");
    }
    assert_eq!(example("m4f", &["-DSDECERT_OPTIMISE=speed"]), *ON_THE_HOST);
}

#[test]
fn a_program_written_against_the_first_release_still_passes() {
    let (bench, options) = (Bench::new(&[]), ["-std=c11", "-Wno-pedantic"].map(String::from));
    let program = bench.link(Target::Host, "tests/release/first/c/main.c", &options);
    assert_eq!(exits(0, &mut std::process::Command::new(program)).0, "ok\n");
}
