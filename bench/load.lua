-- For wrk. Arguments: the body to POST, or nothing for a GET; and the number of replies to stop at, or 0.
-- Each request has its own number in the place of the body's NUMBER.
local ffi = require("ffi")
ffi.cdef("int kill(int pid, int signal); int getpid(void);")
local SIGINT = 2

local sent, answered, run = 0, 0, os.time() .. "-" .. ffi.C.getpid()

function init(arguments)
    local most = tonumber(arguments[2])
    if arguments[1] ~= "" then wrk.method, wrk.body = "POST", arguments[1] end
    if most > 0 then
        response = function()
            answered = answered + 1
            if answered == most then
                wrk.thread:stop()
                ffi.C.kill(ffi.C.getpid(), SIGINT) -- or wrk would sleep out its duration
            end
        end
    end
end

-- Each has a key of its own, as a careful broker's requests do.
function request()
    sent = sent + 1
    wrk.headers["Idempotency-Key"] = run .. "-" .. sent
    return wrk.format(nil, nil, nil, wrk.body and (wrk.body:gsub("NUMBER", sent)))
end

function done(summary, latency)
    local errors = summary.errors
    print(string.format('{"replies": %d, "seconds": %f, "median_ms": %f, "slowest_ms": %f, "failures": %d}',
        summary.requests, summary.duration / 1e6, latency:percentile(50) / 1e3, latency.max / 1e3,
        errors.status + errors.connect + errors.timeout))
end
