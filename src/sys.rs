//! What jobstats asks the operating system. The only `unsafe` code is here.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsString};
use std::fs::{File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::{env, io, mem, ptr};

/// An environment variable; an empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub fn current_user() -> Option<String> {
    // SAFETY: getuid takes nothing and cannot fail.
    let uid = unsafe { libc::getuid() };
    user_name(uid).or_else(|| variable("USER").or_else(|| variable("LOGNAME"))?.into_string().ok())
}

pub fn user_name(uid: u32) -> Option<String> {
    let mut buffer = vec![0; 64 * 1024];
    let mut entry = mem::MaybeUninit::<libc::passwd>::uninit();
    let mut found = ptr::null_mut();
    // SAFETY: each pointer is to live memory of the stated size. When `found` is set it points to `entry`,
    // whose name is a C string inside `buffer`.
    unsafe {
        libc::getpwuid_r(uid, entry.as_mut_ptr(), buffer.as_mut_ptr(), buffer.len(), &mut found);
        let name = found.as_ref()?.pw_name;
        (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned())
    }
}

/// `$COLUMNS`, else the width of the terminal on any standard stream, so that `| less` fits too.
pub fn terminal_width() -> Option<usize> {
    let measure = |descriptor| {
        let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: TIOCGWINSZ writes one winsize, or nothing when it fails.
        unsafe { libc::ioctl(descriptor, libc::TIOCGWINSZ, &mut size) };
        (size.ws_col > 0).then_some(usize::from(size.ws_col))
    };
    let stated = variable("COLUMNS").and_then(|columns| columns.to_str()?.parse().ok()).filter(|&width| width > 0);
    stated.or_else(|| [libc::STDOUT_FILENO, libc::STDERR_FILENO, libc::STDIN_FILENO].into_iter().find_map(measure))
}

/// Opens a regular file. A pipe or a device, which could block or never end, is refused.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let refuse = || io::Error::other("not a regular file");
    if !path.metadata()?.is_file() {
        return Err(refuse());
    }
    // The path can be replaced after that look, so do not wait on it, and look again.
    let file = OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK | libc::O_NOCTTY).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(refuse()) }
}
