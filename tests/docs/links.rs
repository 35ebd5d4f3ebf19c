//! Links between the pages.

use std::path::Path;

use crate::{entries, pages, read};

fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2)
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> impl Iterator<Item = String> {
    let headings = prose(page)
        .flat_map(str::lines)
        .filter(|line| line.starts_with('#'));
    headings.map(|heading| {
        let title = heading.trim_start_matches('#').trim().to_lowercase();
        let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
        let kept: String = title.chars().filter(is_kept).collect();
        kept.replace(' ', "-")
    })
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = match file {
        "" => page.into(),
        _ => page.with_file_name("").join(file),
    };
    target.exists() && (anchor.is_empty() || anchors(&read(&target)).any(|it| it == anchor))
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    let crates = entries("crates").map(|folder| folder.join("README.md"));
    let mut broken = Vec::new();
    for page in pages().chain(crates) {
        let text = read(&page);
        let links = prose(&text)
            .flat_map(|prose| prose.split("](").skip(1))
            .filter_map(|rest| rest.split(')').next())
            // The others are web addresses, and rustdoc's paths.
            .filter(|link| !link.contains(':'));
        for link in links.filter(|link| !leads_somewhere(&page, link)) {
            broken.push(format!("{}: {link}", page.display()));
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn a_link_to_a_missing_file_or_heading_is_noticed() {
    let page = crate::root().join("docs/clusters.md");
    assert!(leads_somewhere(&page, "#several-machines---shard"));
    assert!(!leads_somewhere(&page, "#several-machines"));
    assert!(!leads_somewhere(&page, "run.md#several-machines---shard"));
    assert!(!leads_somewhere(&page, "nothing.md"));
}
