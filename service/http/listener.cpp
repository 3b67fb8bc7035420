#include "service/http/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <unistd.h>

#include <memory>

#include "model/error.h"
#include "model/text.h"

namespace gridgate::http {
namespace {

using Addresses = std::unique_ptr<addrinfo, void (*)(addrinfo*)>;

bool isLoopback(const addrinfo& address) {
    if (address.ai_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<sockaddr_in6*>(address.ai_addr)->sin6_addr);
    return ntohl(reinterpret_cast<sockaddr_in*>(address.ai_addr)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

Addresses resolve(const std::string& address, bool withTls) {
    const size_t colon = address.rfind(':');
    const std::string port = colon == std::string::npos ? "" : address.substr(colon + 1);
    if (colon == 0 || !parseNumber<uint16_t>(port)) {
        fail(ErrorKind::Invalid, "listen is \"{}\"; it must be HOST:PORT, such as 127.0.0.1:19000", excerpt(address));
    }
    std::string host = address.substr(0, colon);
    std::erase_if(host, [](char c) { return c == '[' || c == ']'; });

    addrinfo hints{};
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int code = ::getaddrinfo(host.c_str(), port.c_str(), &hints, &found); code != 0) {
        fail(ErrorKind::Invalid, "cannot listen on {}: {}", excerpt(address), ::gai_strerror(code));
    }
    Addresses addresses(found, ::freeaddrinfo);
    if (!withTls && !isLoopback(*found)) {
        fail(ErrorKind::Invalid,
             "will not listen on {}: plain HTTP is for loopback only; give tls.certificate and tls.key, or use "
             "127.0.0.1 and a tunnel",
             address);
    }
    return addresses;
}

}  // namespace

void checkListenAddress(const std::string& address, bool withTls) {
    resolve(address, withTls);
}

Listener listenOn(const std::string& address, bool withTls) {
    const Addresses resolved = resolve(address, withTls);
    Descriptor socket(::socket(resolved->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    socklen_t length = resolved->ai_addrlen;
    if (!socket || ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
        ::bind(socket.get(), resolved->ai_addr, length) != 0 || ::listen(socket.get(), SOMAXCONN) != 0 ||
        ::getsockname(socket.get(), resolved->ai_addr, &length) != 0) {
        failWithErrno("listen on", address);
    }
    char host[NI_MAXHOST];
    char port[NI_MAXSERV];
    ::getnameinfo(resolved->ai_addr, length, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    // A client checks the certificate against the name in the URL, and cannot connect to "any address".
    std::string authority = resolved->ai_family == AF_INET6 ? fmt::format("[{}]", host) : host;
    if (withTls) authority = address.substr(0, address.rfind(':'));
    if ((authority == "0.0.0.0" || authority == "[::]") && ::gethostname(host, sizeof host) == 0) authority = host;
    return {std::move(socket), fmt::format("{}://{}:{}/", withTls ? "https" : "http", authority, port)};
}

}  // namespace gridgate::http
