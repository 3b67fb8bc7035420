// A table of routes, which picks the front end's function for a request.
#pragma once

#include "service/http/exchange.h"

namespace gridgate::http {

struct Route {
    std::string method;  // a route for GET serves HEAD too

    // A path, in which "{}" stands for one segment, and a last "*" for all the rest. After it may come "?NAME", for a
    // route that is taken only if that is the query's one parameter.
    std::string pattern;

    // `parts` are the texts that "{}" and "*" stood for.
    std::function<std::unique_ptr<Exchange>(const Request& request, Strings parts)> open;
};

class Routes {
public:
    // An earlier route comes before a later one.
    void add(std::vector<Route> routes);

    // Null if no route fits.
    std::unique_ptr<Exchange> open(const Request& request) const;

    // The methods that the request's path has routes for. None if the path is unknown.
    Strings methodsFor(const Request& request) const;

private:
    std::vector<Route> routes_;
};

}  // namespace gridgate::http
