#include "system/channel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "model/error.h"

namespace gridgate {
namespace {

// A message is its size, with any descriptor attached, and then each word's size and bytes.
using WireSize = uint32_t;

constexpr const char* kOtherEnd = "the socket between gridgate's processes";

void appendSized(std::string& bytes, std::string_view word) {
    const auto size = static_cast<WireSize>(word.size());
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(word);
}

Strings wordsIn(std::string_view bytes) {
    Strings found;
    while (!bytes.empty()) {
        WireSize size = 0;
        std::memcpy(&size, bytes.data(), std::min(sizeof size, bytes.size()));
        if (sizeof size + size > bytes.size()) fail(ErrorKind::Unavailable, "a message on {} is garbled", kOtherEnd);
        found.emplace_back(bytes.substr(sizeof size, size));
        bytes.remove_prefix(sizeof size + size);
    }
    return found;
}

// The first part of a message, as sendmsg and recvmsg want it.
struct Opening {
    WireSize size = 0;
    iovec data{&size, sizeof size};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
    msghdr header{nullptr, 0, &data, 1, control, CMSG_LEN(sizeof(int)), 0};
};

}  // namespace

std::pair<Descriptor, Descriptor> Channel::newPair() {
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) failWithErrno("make", "a socket pair");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void Channel::limitWaitsTo(Seconds patience) const {
    const timeval limit{patience.count(), 0};
    for (const int direction : {SO_SNDTIMEO, SO_RCVTIMEO})
        ::setsockopt(socket_.get(), SOL_SOCKET, direction, &limit, sizeof limit);
}

void Channel::send(const Message& message) const {
    std::string bytes;
    for (const std::string& word : message.words) appendSized(bytes, word);
    Opening opening{.size = static_cast<WireSize>(bytes.size())};
    cmsghdr* rights = CMSG_FIRSTHDR(&opening.header);
    rights->cmsg_len = CMSG_LEN(sizeof(int));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    const int number = message.file.get();
    std::memcpy(CMSG_DATA(rights), &number, sizeof number);
    if (!message.file) opening.header.msg_controllen = 0;
    if (TEMP_FAILURE_RETRY(::sendmsg(socket_.get(), &opening.header, MSG_NOSIGNAL)) != sizeof(WireSize))
        failWithErrno("write", kOtherEnd);
    socket_.write(bytes, kOtherEnd);
}

std::optional<Message> Channel::receive(size_t mostBytes) const {
    Opening opening;
    const ssize_t count = TEMP_FAILURE_RETRY(::recvmsg(socket_.get(), &opening.header, MSG_WAITALL | MSG_CMSG_CLOEXEC));
    if (count == 0) return std::nullopt;
    if (count != sizeof(WireSize)) failWithErrno("read", kOtherEnd);
    int number = -1;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&opening.header); rights != nullptr && rights->cmsg_type == SCM_RIGHTS)
        std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    Descriptor file(number);
    if (opening.size > mostBytes) fail(ErrorKind::Unavailable, "a message on {} is too long", kOtherEnd);
    return Message{wordsIn(receiveExactly(opening.size)), std::move(file)};
}

std::string Channel::receiveExactly(size_t size) const {
    std::string bytes(size, '\0');
    for (size_t got = 0; got < size;) {
        const ssize_t count = TEMP_FAILURE_RETRY(::recv(socket_.get(), &bytes[got], size - got, 0));
        if (count <= 0) fail(ErrorKind::Unavailable, "a message on {} is cut short", kOtherEnd);
        got += count;
    }
    return bytes;
}

}  // namespace gridgate
