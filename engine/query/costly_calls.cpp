#include "engine/query/costly_calls.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <span>

namespace fragscope {
namespace {

using Arguments = std::span<sqlite3_value* const>;

/// Matching recurses for each wildcard, and a thread on Windows has 2 MiB of stack.
constexpr int longestPattern = 16 << 10;

#ifdef SQLITE_RESULT_SUBTYPE
constexpr int passesSubtypes = SQLITE_SUBTYPE | SQLITE_RESULT_SUBTYPE;
#else
constexpr int passesSubtypes = SQLITE_SUBTYPE;
#endif

double pairsOfBytes(Arguments arguments) {
    return static_cast<double>(sqlite3_value_bytes(arguments[0])) * sqlite3_value_bytes(arguments[1]);
}

/// SQLite recurses once for each step of a JSON path that does not exist yet.
double lengthOfPaths(Arguments arguments) {
    double length = 0;
    for (std::size_t i = 1; i < arguments.size(); i += 2) {
        length += sqlite3_value_bytes(arguments[i]);
    }
    return length;
}

/// A format such as "%.9c" repeats a character. SQLite keeps looping even when the text is already too long to keep.
double repeatsOf(Arguments arguments) {
    const unsigned char* const text = arguments.empty() ? nullptr : sqlite3_value_text(arguments[0]);
    const std::string_view format = text ? reinterpret_cast<const char*>(text) : "";
    double repeats = 0;
    std::size_t lastTaken = 0;
    for (std::size_t start = format.find('%'); start != std::string_view::npos;) {
        const std::size_t end = format.find_first_not_of("-+ #!,.*l0123456789", start + 1);
        if (end == std::string_view::npos) {
            break;
        }
        const std::string_view options = format.substr(start, end - start);
        lastTaken += std::ranges::count(options, '*');
        if (const std::size_t dot = options.find('.'); format[end] == 'c' && dot != std::string_view::npos) {
            const bool isGiven = format[start + dot + 1] == '*' && lastTaken < arguments.size();
            repeats += std::abs(isGiven ? sqlite3_value_double(arguments[lastTaken])
                                        : std::strtod(&format[start + dot + 1], nullptr));
        }
        lastTaken += format[end] == '%' || format[end] == 'n' ? 0 : 1;
        start = format.find('%', end + 1);
    }
    return repeats;
}

struct Rule {
    const char* name;
    /// -1 means any number of arguments.
    int argumentCount;
    double (*cost)(Arguments);
    /// A call at this cost takes seconds at worst.
    double mostCost;
};

// The longest value, 16 MiB, can still be searched for a path of 4 KiB, or matched with a pattern of 256 bytes.
constexpr std::array<Rule, 13> rules{{
    {"instr", 2, pairsOfBytes, 0x1p36},
    {"replace", 3, pairsOfBytes, 0x1p36},
    {"json_patch", 2, pairsOfBytes, 0x1p36},
    {"like", 2, pairsOfBytes, 0x1p32},
    {"like", 3, pairsOfBytes, 0x1p32},
    {"glob", 2, pairsOfBytes, 0x1p32},
    {"trim", 2, pairsOfBytes, 0x1p32},
    {"ltrim", 2, pairsOfBytes, 0x1p32},
    {"rtrim", 2, pairsOfBytes, 0x1p32},
    {"printf", -1, repeatsOf, 0x1p28},
    {"format", -1, repeatsOf, 0x1p28},
    {"json_set", -1, lengthOfPaths, 0x1p13},
    {"json_insert", -1, lengthOfPaths, 0x1p13},
}};

/// Calls SQLite's built-in functions through a second connection, the only way to reach one that has been replaced.
class Originals {
public:
    Originals() {
        sqlite3_limit(database_.handle(), SQLITE_LIMIT_LIKE_PATTERN_LENGTH, longestPattern);
        // A bound parameter would lose the subtype that tells JSON from text.
        const auto argument = [](sqlite3_context* context, int /*count*/, sqlite3_value** index) {
            const Arguments all = static_cast<Originals*>(sqlite3_user_data(context))->arguments_;
            sqlite3_result_value(context, all[static_cast<std::size_t>(sqlite3_value_int(*index))]);
        };
        if (sqlite3_create_function(database_.handle(), "argument", 1, SQLITE_UTF8 | passesSubtypes, this, argument,
                                    nullptr, nullptr) != SQLITE_OK) {
            throw sql::Failure(database_.handle());
        }
    }

    void call(const Rule& rule, Arguments arguments, sqlite3_context* result) {
        sql::Statement& statement = statementFor(rule, arguments.size());
        arguments_ = arguments;
        statement.with().step();
        sqlite3_result_value(result, sqlite3_column_value(statement.handle(), 0));
    }

private:
    sql::Statement& statementFor(const Rule& rule, std::size_t count) {
        const std::pair key(&rule, count);
        if (const auto found = statements_.find(key); found != statements_.end()) {
            return found->second;
        }
        std::string list;
        for (std::size_t i = 0; i < count; ++i) {
            list += fmt::format("{}argument({})", i == 0 ? "" : ", ", i);
        }
        return statements_.emplace(key, database_.prepare(fmt::format("SELECT {}({})", rule.name, list))).first->second;
    }

    sql::Database database_ = sql::Database::inMemory();
    std::map<std::pair<const Rule*, std::size_t>, sql::Statement> statements_;
    Arguments arguments_;
};

struct Guard {
    const Rule* rule;
    std::shared_ptr<Originals> originals;
};

void callIfAffordable(sqlite3_context* context, int count, sqlite3_value** values) {
    const auto& [rule, originals] = *static_cast<const Guard*>(sqlite3_user_data(context));
    const Arguments arguments(values, static_cast<std::size_t>(count));
    try {
        if (rule->cost(arguments) > rule->mostCost) {
            sqlite3_result_error(context, fmt::format("the arguments of {}() are too large", rule->name).c_str(), -1);
        } else {
            originals->call(*rule, arguments, context);
        }
    } catch (const std::exception& failure) {
        sqlite3_result_error(context, failure.what(), -1);
    }
}

} // namespace

void refuseCostlyCalls(const sql::Database& database) {
    const auto originals = std::make_shared<Originals>();
    const auto destroy = [](void* guard) { delete static_cast<Guard*>(guard); };
    for (const Rule& rule : rules) {
        if (sqlite3_create_function_v2(database.handle(), rule.name, rule.argumentCount,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC | passesSubtypes, new Guard{&rule, originals},
                                       callIfAffordable, nullptr, nullptr, destroy) != SQLITE_OK) {
            throw sql::Failure(database.handle());
        }
    }
}

} // namespace fragscope
