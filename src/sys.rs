//! What jobstats asks the operating system. The only `unsafe` code is here.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::fs::{self, File, OpenOptions};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, mem, ptr};

pub fn uid() -> u32 {
    // SAFETY: getuid takes nothing and cannot fail.
    unsafe { libc::getuid() }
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

/// The width of the terminal on any standard stream, so that `| less` fits too.
pub fn terminal_width() -> Option<usize> {
    let measure = |descriptor| {
        let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: TIOCGWINSZ writes one winsize, or nothing when it fails.
        unsafe { libc::ioctl(descriptor, libc::TIOCGWINSZ, &mut size) };
        (size.ws_col > 0).then_some(usize::from(size.ws_col))
    };
    [libc::STDOUT_FILENO, libc::STDERR_FILENO, libc::STDIN_FILENO]
        .into_iter()
        .find_map(measure)
}

/// Opens a regular file. A pipe or a device, which could block or never end, is refused.
pub fn open_regular(path: &Path, follows_links: bool) -> io::Result<File> {
    let refuse = || io::Error::other("not a regular file");
    if !(if follows_links { path.metadata() } else { path.symlink_metadata() })?.is_file() {
        return Err(refuse());
    }
    // The path can be replaced after that look, so do not wait on it, and look again.
    let flags = libc::O_NONBLOCK | libc::O_NOCTTY | if follows_links { 0 } else { libc::O_NOFOLLOW };
    let file = OpenOptions::new().read(true).custom_flags(flags).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(refuse()) }
}

pub fn can_write(path: &Path) -> bool {
    // SAFETY: access only reads the path, which ends with a NUL.
    CString::new(path.as_os_str().as_bytes()).is_ok_and(|path| unsafe { libc::access(path.as_ptr(), libc::W_OK) } == 0)
}

/// Waits up to `timeout` for the pipes, and says which can be read without blocking.
pub fn readable<const N: usize>(pipes: [Option<BorrowedFd>; N], timeout: Duration) -> [bool; N] {
    // poll passes over a negative descriptor.
    let watch = |pipe: Option<BorrowedFd>| libc::pollfd {
        fd: pipe.map_or(-1, |pipe| pipe.as_raw_fd()),
        events: libc::POLLIN,
        revents: 0,
    };
    let mut watched = pipes.map(watch);
    // SAFETY: poll is given N live entries. When it fails it marks none, which reads as a time-out.
    unsafe { libc::poll(watched.as_mut_ptr(), N as libc::nfds_t, timeout.as_millis().try_into().unwrap_or(i32::MAX)) };
    watched.map(|entry| entry.revents != 0)
}

/// Ends a child of ours that has not been waited for, and all that it started.
///
/// A process group of its own would be simpler, but Ctrl-C would then no longer reach the child.
pub fn end_with_descendants(process: u32) {
    let signal = |number| {
        // SAFETY: kill touches no memory. The id cannot have been reused: the parent is us, or is stopped.
        unsafe { libc::kill(process as libc::pid_t, number) };
    };
    signal(libc::SIGSTOP);
    for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children.split_whitespace().flat_map(str::parse).for_each(end_with_descendants);
    }
    signal(libc::SIGKILL);
}

/// How many bytes an ordinary user can still write to this folder's file system.
pub fn free_space(folder: &Path) -> Option<u64> {
    let path = CString::new(folder.as_os_str().as_bytes()).ok()?;
    let mut figures = mem::MaybeUninit::<libc::statvfs>::uninit();
    // SAFETY: the path is a C string, and the figures are read only if statvfs has filled them.
    let figures = unsafe { (libc::statvfs(path.as_ptr(), figures.as_mut_ptr()) == 0).then(|| figures.assume_init())? };
    Some(figures.f_bavail.saturating_mul(figures.f_frsize))
}

/// A folder can hold a table for each day of several years, and all are open at once.
pub fn allow_many_open_files() {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: each call reads or writes one rlimit. If either fails, the limit stays as it was.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: limit.rlim_max, ..limit });
        }
    }
}

/// Nothing here panics, so a poisoned lock holds nothing that is half done.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
