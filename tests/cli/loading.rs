//! `invalid-class`, malformed manifests, and compressed libraries in Spring Boot archives.

use serde_json::json;

use crate::support::*;

fn build_class_with_duplicate_method() -> ClassBuilder {
    new_class("p/A").with_method("run", 1).with_method("run", 1)
}

fn build_boot_jar(launcher: &str, library: Entry) -> Vec<u8> {
    let main_class = format!("org.springframework.boot.loader.{launcher}");
    let launcher = new_class(&main_class.replace('.', "/"));
    encode_jar([build_manifest(&format!("Main-Class: {main_class}\r\n")), launcher.to_entry(), library])
}

#[test]
fn invalid_class_names_item_and_quotes_jvm_error() {
    let jar = encode_class_jar(build_class_with_duplicate_method());
    let report = run_on_jar(&jar, "check --java 17").assert_findings(1, "invalid-class");
    let message = report["findings"][0]["message"].as_str().unwrap();
    let expected =
        "because of its method run()V, and throws java.lang.ClassFormatError: Duplicate method name \"run\"";
    assert!(message.contains(expected), "{message}");
    for command in ["scan", "limits", "check --java 17 --versions-only"] {
        run_on_jar(&jar, command).assert_findings(0, "");
    }
}

#[test]
fn invalid_class_is_reported_only_if_target_defines_it() {
    let invalid = build_class_with_duplicate_method();
    let jar = encode_jar([
        build_manifest("Multi-Release: true\r\n"),
        new_class("p/A").to_entry(),
        invalid.to_versioned_entry(21),
    ]);
    run_on_jar(&jar, "check --java 17").assert_findings(0, "");
    run_on_jar(&jar, "check --java 21").assert_findings(1, "invalid-class");
    run_on_jar(encode_class_jar(invalid.with_java(21)), "check --java 17")
        .assert_findings(1, "class-too-new");
}

#[test]
fn show_reports_format_error_with_rejecting_releases() {
    let sandbox = Sandbox::with_file("A.class", new_class("p/A").with_superclass("a//b").to_bytes());
    sandbox
        .run_command("show A.class")
        .assert_stdout_contains("java.lang.ClassFormatError: Illegal class name \"a//b\"");
    assert_eq!(
        sandbox.run_json("show A.class").parse_report()["format_error"]["releases"],
        json!([11, 17, 21, 25])
    );
    sandbox.write_file("A.class", new_class("p/A").to_bytes());
    assert_eq!(sandbox.run_json("show A.class").parse_report().get("format_error"), None);
}

#[test]
fn malformed_manifest_is_an_error_where_a_class_loader_parses_it() {
    let build_jar =
        |class_name| encode_jar([build_manifest("Built-By:ci\r\n"), new_class(class_name).to_entry()]);
    let report = run_on_jar(build_jar("p/A"), "check --java 8").assert_findings(1, "jvm-refuses-archive");
    assert!(report["findings"][0]["message"].as_str().unwrap().contains("invalid header field (line 2)"));
    run_on_jar(build_jar("Unnamed"), "check --java 8").assert_findings(0, "jvm-refuses-archive");
    Sandbox::with_file("a.war", build_jar("p/A")).run_json("check a.war --java 8").assert_findings(0, "");
}

#[test]
fn manifest_is_parsed_past_its_declared_size() {
    const DECLARED: &str = "Manifest-Version: 1.0\r\n\r\n";
    let cases = [
        ("Name: a\r\n".to_owned(), 0, ""),
        ("invalid\r\n".to_owned(), 1, "jvm-refuses-archive"),
        ("\n".repeat(70_000), 2, "unreadable-archive"),
    ];
    for (excess, status, code) in cases {
        let (path, data) = ("META-INF/MANIFEST.MF", format!("{DECLARED}{excess}"));
        for entry in [new_entry(path, &data), Entry::new_stored(path, &data)] {
            let manifest = Entry { size: DECLARED.len() as u32, ..entry };
            let jar = encode_jar([manifest, new_class("p/A").to_entry()]);
            run_on_jar(jar, "check --java 17").assert_findings(status, code);
        }
    }
}

#[test]
fn manifest_longer_than_declared_is_rejected_by_release_method_and_size() {
    // The exit statuses of `java` 8 and 17, for a class in a named package.
    let cases = [
        (true, 65_535, "Name: a\r\n", [1, 0]),
        (true, 65_536, "Name: a\r\n", [1, 1]),
        (false, 65_535, "Name: a\r\n", [0, 0]),
        (false, 65_536, "Name: a\r\n", [0, 1]),
        (false, 100, "invalid\r\n", [0, 1]),
    ];
    for (is_deflated, size, excess, statuses) in cases {
        let (path, header) = ("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\r\n");
        let data = [header, &"\n".repeat(size - header.len()), excess].concat();
        let entry = if is_deflated { new_entry(path, &data) } else { Entry::new_stored(path, &data) };
        let jar = encode_jar([Entry { size: size as u32, ..entry }, new_class("p/A").to_entry()]);
        for (java, status) in [8, 17].into_iter().zip(statuses) {
            let code = if status == 0 { "" } else { "jvm-refuses-archive" };
            run_on_jar(jar.clone(), &format!("check --java {java}")).assert_findings(status, code);
        }
    }
}

#[test]
fn zip_rejection_by_later_release_does_not_hide_malformed_manifest() {
    let unused_zip64_field = [&[1, 0, 8, 0][..], &[0; 8]].concat();
    let manifest = Entry { extra: unused_zip64_field, ..build_manifest("Built-By:ci\r\n") };
    run_on_jar(encode_jar([manifest, new_class("p/A").to_entry()]), "check --java 17")
        .assert_findings(1, "jvm-refuses-archive");
}

#[test]
fn manifest_suppression_is_not_unused_when_manifests_are_not_checked() {
    let sandbox = Sandbox::with_file(
        "a.jar",
        encode_jar([build_manifest("Built-By:ci\r\n"), new_class("p/A").to_entry()]),
    );
    sandbox.write_file("jarstat.toml", "[[ignore]]\narchive = \"a.jar\"\ncode = \"jvm-refuses-archive\"\n");
    for flags in ["--java 8", "--java 8 --versions-only", "--max pool=100"] {
        sandbox.run_json(&format!("check a.jar {flags}")).assert_findings(0, "");
    }
}

#[test]
fn compressed_library_fails_only_under_launcher_that_opens_it() {
    let library = encode_class_jar(new_class("csv/A"));
    let check_library = |launcher, entry| run_on_jar(build_boot_jar(launcher, entry), "check --java 17");
    for (launcher, path) in
        [("JarLauncher", "BOOT-INF/lib/csv.jar"), ("launch.WarLauncher", "WEB-INF/lib/csv.jar")]
    {
        let compressed = new_entry(path, &library);
        let report = check_library(launcher, compressed.clone()).assert_findings(1, "jvm-refuses-archive");
        assert!(report["findings"][0]["message"].as_str().unwrap().contains(path));
        check_library(launcher, Entry::new_stored(path, &library)).assert_findings(0, "");
        check_library(launcher, Entry { comment: b"UNPACK:00".into(), ..compressed.clone() })
            .assert_findings(0, "");
        check_library("wrapper.ThinJarWrapper", compressed).assert_findings(0, "");
    }
}

#[test]
fn cached_facts_give_same_findings_for_each_target() {
    let mut entries =
        JarSigner::default().sign_classes(&[new_class("p/A"), new_class("p/B").with_superclass("a//b")]);
    entries.extend([new_class("p/A").with_literal("patched").to_entry(), new_class("p/Added").to_entry()]);
    let sandbox = Sandbox::with_file("a.jar", encode_jar(entries));
    for java in [8, 25, 8] {
        let get_findings = |flags| {
            sandbox.run_json(&format!("check a.jar --java {java} {flags}")).parse_report()["findings"].clone()
        };
        let findings = get_findings("--cache cache");
        assert_eq!(findings, get_findings(""));
        assert_eq!(findings.to_string().contains("invalid-class"), java == 25);
    }
}
