//! A save replaces the file atomically, and preserves symbolic links and permissions.

use crate::common::*;

#[test]
fn read_only_file_and_missing_directory_fail_without_changes() {
    let directory = copy_to_temp_dir("assets/sample");
    let (target, original_files) = (directory.path().join("cellar.tmx"), list_files(directory.path()));
    let (original_bytes, mut permissions) =
        (read_bytes(&target), target.metadata().expect("the file exists").permissions());
    permissions.set_readonly(true);
    std::fs::set_permissions(&target, permissions).expect("the permissions are set");
    assert!(
        stderr_text(&run_tilewright(directory.path(), &["convert", "village.tmx", "cellar.tmx", "--force"]))
            .contains("cellar.tmx: cannot be written: it is read-only")
    );
    assert!(
        stderr_text(&run_tilewright(directory.path(), &["convert", "village.tmx", "gone/a.tmx"]))
            .contains("its folder does not exist")
    );
    assert_eq!((read_bytes(&target), list_files(directory.path())), (original_bytes, original_files));
}

#[cfg(unix)]
#[test]
fn write_past_file_size_limit_preserves_original() {
    let directory = copy_to_temp_dir("assets/sample");
    let (original_bytes, original_files) =
        (read_bytes(&directory.path().join("cellar.tmx")), list_files(directory.path()));
    let script = "trap '' XFSZ; ulimit -f 2; exec \"$0\" convert village.tmx cellar.tmx --force";
    let output = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_tilewright")])
        .current_dir(directory.path())
        .output()
        .expect("sh runs");
    assert!(stderr_text(&output).contains("cellar.tmx: cannot be written"), "{}", stderr_text(&output));
    assert_eq!(
        (read_bytes(&directory.path().join("cellar.tmx")), list_files(directory.path())),
        (original_bytes, original_files)
    );
}

#[cfg(unix)]
#[test]
fn symlinks_and_permissions_are_preserved() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = copy_to_temp_dir("assets/sample");
    let (target, link) = (directory.path().join("cellar.tmx"), directory.path().join("link.tmx"));
    symlink("cellar.tmx", &link).expect("the symlink is created");
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o640)).expect("the permissions are set");
    assert_succeeds(directory.path(), &["convert", "link.tmx", "link.tmx", "--encoding", "zlib"]);
    assert!(link.is_symlink() && read_text(&target).contains("zlib"));
    assert_eq!(target.metadata().expect("the file exists").permissions().mode() & 0o777, 0o640);
}
