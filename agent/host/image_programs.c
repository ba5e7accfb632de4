#include "image_programs.h"

#include <elf.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <systemd/sd-event.h>
#include <unistd.h>

#include "nodeboot/disk/disk.h"
#include "nodeboot/host/image.h"

static void unmap(void *object) {
    Bytes *content = object;
    munmap((void *)content->data, content->size);
}

/* Empty if it cannot be read. kubelet has about 100 MB, so it is mapped. */
static Bytes program_content(const Image *image, const char *path) {
    if (!path || image_file_fault(image, path))
        return (Bytes){0};
    path = disk_path(image->arena, image->root, disk_resolve(image->arena, image->root, path));
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return (Bytes){0};
    struct stat info;
    void *data = fstat(fd, &info) < 0
                     ? MAP_FAILED
                     : mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (data == MAP_FAILED)
        return (Bytes){0};
    Bytes *content = ARENA_NEW(image->arena, Bytes);
    *content = (Bytes){data, (size_t)info.st_size};
    arena_defer(image->arena, unmap, content);
    return *content;
}

static bool is_elf(Bytes content) {
    return content.size >= sizeof(Elf64_Ehdr) && bytes_start_with(content, ELFMAG);
}

bool image_processors_differ(const Image *image, const char *path, const char *other_path) {
    Bytes one = program_content(image, path), other = program_content(image, other_path);
    size_t offset = offsetof(Elf64_Ehdr, e_machine);
    return is_elf(one) && is_elf(other) &&
           memcmp(one.data + offset, other.data + offset, sizeof(Elf64_Half)) != 0;
}

static bool is_one_of(char character, const char *characters) {
    return character && strchr(characters, character);
}

/* The version that Go's linker sets ends in a NUL, perhaps after a suffix such as "-eks-1". The
 * program's other strings run into each other, and its modules' versions follow a tab or an "@". */
static bool holds_version(Bytes content, const char *version) {
    size_t size = strlen(version);
    const char *end = content.data + content.size;
    for (const char *at = content.data; (at = memmem(at, (size_t)(end - at), version, size));
         at++) {
        const char *start = at > content.data && at[-1] == 'v' ? at - 1 : at, *next = at + size;
        if (start > content.data && is_one_of(start[-1], "\t@." TEXT_DIGITS))
            continue;
        bool has_suffix = next < end && is_one_of(*next, "-+~");
        while (has_suffix && next < end && is_one_of(*next, "-+~." TEXT_ALNUM))
            next++;
        /* The others end a word in a script. */
        if (next == end || !*next || is_one_of(*next, " \n\"';\\"))
            return true;
    }
    return false;
}

typedef struct {
    const char *version;
    bool is_done;
} Answer;

static void on_version(void *owner, const char *version, UNUSED const Error *error) {
    *(Answer *)owner = (Answer){version, true};
}

static bool may_answer(const char *name, const char *version) {
    SCOPED_ARENA Arena *arena = arena_new();
    __attribute__((cleanup(sd_event_unrefp))) sd_event *event = NULL;
    Answer answer = {0};
    Error ignored;
    int result = sd_event_new(&event);
    if (result >= 0)
        result = image_ask_version(event, arena, name, on_version, &answer, &ignored);
    while (result >= 0 && !answer.is_done)
        result = sd_event_run(event, UINT64_MAX);
    return !answer.version || text_equal(answer.version, version);
}

bool image_program_may_be(const Image *image, const char *name, const char *version) {
    if (!*image->root)
        return may_answer(name, version);
    const char *path = image_program_path(image, name);
    Bytes content = program_content(image, path);
    /* A script that names no version only starts the real program. */
    if (!content.size ||
        (!is_elf(content) && !image_find_version(image->arena, image_text(image, path))))
        return true;
    return holds_version(content, version);
}
