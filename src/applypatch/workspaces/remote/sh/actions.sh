# A commit's actions. One that fails prints why, or says `changed` or `unreplaceable`.
# They run under `set -C`, and a chroot's /dev/null may be a plain file: hence `2>|`.

mask= me=

# changed [PATH]
changed() {
    say changed "$1"
    return 1
}

unreplaceable() {
    say unreplaceable
    return 1
}

# private PATH: create an empty file, for the user alone.
private() {
    mask=${mask:-$(umask)}
    umask 077
    true >"$1"
    set -- $?
    umask "$mask"
    return "$1"
}

# Some shells' printf does not say why it could not write, so let another program fail as well.
unwritten() {
    head -c 65536 /dev/zero 2>|/dev/null | cat >>"$1"
    return 1
}

# part PATH OFFSET SIZE: print some of a file's bytes.
part() {
    tail -c +$(($2 + 1)) "$1" 2>|/dev/null | head -c "$3"
}

# new_journal PATH: sets $inodes, and $me to the owner that a new file gets.
new_journal() {
    private "$1" && facts=$(stat -c '%i %u:%g' "$root/." "$1") || return
    set -- "$1" $facts
    inodes="$2, $4" me=
    if [ -O "$1" ] && [ -G "$1" ]; then me=$5; fi
}

# own PATH USER:GROUP
own() {
    if [ "$2" = "$me" ] && [ ! -L "$1" ] && [ -O "$1" ] && [ -G "$1" ]; then return; fi
    [ "$(stat -c %u:%g "$1")" = "$2" ] || chown -h "$2" "$1"
}

# keep_group PATH GROUP MODE OTHERWISE: MODE is for a file that gets the group.
keep_group() {
    if chown ":$2" "$1"; then chmod "$3" "$1"; else chmod "$4" "$1"; fi
}

# inherit PATH ORIGIN: take ORIGIN's mode, ACL and extended attributes. It needs GNU's cp.
inherit() {
    cp --attributes-only --preserve=mode,xattr "$2" "$1" || unreplaceable
}

# link SOURCE PATH: in a sticky folder, a link to another user's file could not be removed again.
link() {
    [ ! -L "$1" ] && [ -f "$1" ] && [ ! -k "${2%/*}/" ] && ln "$1" "$2" 2>|/dev/null
}

# check PATH FINGERPRINT [MODE]
check() {
    fingerprint "$1"
    [ "$sum" = "$2" ] && { [ -z "$3" ] || [ "$(exec stat -c %a "$1")" = "$3" ]; } || changed "$1"
}

# check_all PATH FINGERPRINT MODE...: one by one only if a look at them all leaves a doubt.
check_all() {
    (all_hold "$@") 2>|/dev/null && return
    while [ $# != 0 ]; do
        check "$1" "$2" "$3" || return
        shift 3
    done
}

all_hold() {
    sums= modes= left=$#
    while [ $((left -= 3)) -ge 0 ]; do
        [ ! -L "$1" ] && [ -f "$1" ] || return
        sums="$sums $2" modes=$modes${3:+ $3}
        set -- "$@" "$1"
        shift 3
    done
    [ -z "$modes" ] || [ " $(echo $(exec stat -c %a "$@"))" = "$modes" ] || return
    lines=$(exec sha256sum "$@") || return
    set -f
    IFS='
'
    found=
    for line in $lines; do found="$found ${line%% *}"; done
    [ "$found" = "$sums" ]
}

# direct FOLDER...
direct() {
    for path do is_direct "$path" || changed "$path" || return; done
}

# move SOURCE PATH
move() {
    if exists "$2" || ! exists "$1"; then changed; return; fi
    mv -n "$1" "$2" || return
    ! exists "$1" || changed
}

# replace PATH STAGED KEPT: where there are hard links, PATH is never missing.
replace() {
    if link "$1" "$3"; then
        [ "$1" -ef "$3" ] || { rm -f "$3"; changed; return; }
        mv -f "$2" "$1" || unreplaceable
    else
        exists "$1" || changed || return
        move "$1" "$3" || unreplaceable || return
        move "$2" "$1"
    fi
}

# restore PATH STAGED KEPT FINGERPRINT: mv would follow a link to a folder.
restore() {
    check "$1" "$4" || return
    if [ -L "$1" ]; then move "$1" "$2" && move "$3" "$1"; else mv -f "$3" "$1"; fi
}

# withdraw PATH STAGED FINGERPRINT
withdraw() {
    move "$1" "$2" || return
    check "$2" "$3" || { mv -n "$2" "$1"; return 1; }
}

# copy SOURCE PATH
copy() {
    private "$2" && cat "$1" >>"$2"
}

# overwrite SOURCE PATH FINGERPRINT: it is never emptied, so recovery can tell a half-written file.
overwrite() {
    sizes=$(exec stat -c %s "$1" "$2")
    check "$2" "$3" && [ -n "$sizes" ] || return
    set -- "$1" "$2" $sizes
    { [ "$3" -ge "$4" ] || truncate -s "$3" "$2"; } && cat "$1" 1<>"$2"
}

remove() {
    for path do
        shift
        if exists "$path"; then set -- "$@" "$path"; fi
    done
    [ $# = 0 ] || rm -f "$@"
}

# make_folder PATH [MODE]
make_folder() {
    if [ -L "$1" ] || [ ! -d "$1" ]; then mkdir "$1" || return; fi
    [ -z "$2" ] || chmod "$2" "$1"
}

remove_folder() {
    [ ! -d "$1" ] || rmdir "$1" 2>|/dev/null || true
}

# Some file systems cannot sync a folder, and some folders cannot be opened.
sync_folders() {
    for path do
        shift
        if [ -d "$path" ]; then set -- "$@" "$path"; fi
    done
    [ $# = 0 ] || sync "$@" 2>|/dev/null || true
}
