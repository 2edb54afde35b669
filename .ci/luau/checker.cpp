// Type-checks Luau files with Luau's own checker. `.ci/luau/check` builds and runs it.
//
// Usage: checker [FROM=TO]... FILE...
// FROM=TO redirects a `require`. FROM is a name such as "@tessera", or the folder of a required file.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>

#include "Luau/BuiltinDefinitions.h"
#include "Luau/Config.h"
#include "Luau/ExperimentalFlags.h"
#include "Luau/Frontend.h"

LUAU_FASTFLAG(LuauSolverV2)

using namespace Luau;

struct Files : FileResolver {
    std::map<std::string, std::string> aliases;

    std::optional<SourceCode> readSource(const ModuleName& path) override {
        std::ifstream file(path);
        if (!file) return std::nullopt;
        std::stringstream text;
        text << file.rdbuf();
        return SourceCode{text.str(), SourceCode::Module};
    }

    std::optional<ModuleInfo> resolveModule(const ModuleInfo* from, AstExpr* argument, const TypeCheckLimits&) override {
        auto* literal = argument->as<AstExprConstantString>();
        if (!literal) return std::nullopt;
        std::string name(literal->value.data, literal->value.size);
        if (aliases.count(name)) return ModuleInfo{aliases[name]};
        auto path = std::filesystem::path(from->name).parent_path() / (name + ".luau");
        path = path.lexically_normal();
        if (aliases.count(path.parent_path())) path = aliases[path.parent_path()] / path.filename();
        return ModuleInfo{path};
    }
};

int main(int count, char** arguments) {
    // As Luau's own command does.
    for (auto* flag = FValue<bool>::list; flag; flag = flag->next) {
        if (std::string_view(flag->name).substr(0, 4) == "Luau" && !isAnalysisFlagExperimental(flag->name)) flag->value = true;
    }
    FFlag::LuauSolverV2.value = true;
    Files files;
    NullConfigResolver settings;
    settings.defaultConfig.mode = Mode::Strict;
    FrontendOptions options;
    options.runLintChecks = true;
    Frontend frontend(&files, &settings, options);
    frontend.setLuauSolverMode(SolverMode::New);
    registerBuiltinGlobals(frontend, frontend.globals);
    freeze(frontend.globals.globalTypes);

    int found = 0;
    for (std::string argument : std::vector<std::string>(arguments + 1, arguments + count)) {
        if (auto sign = argument.find('='); sign != std::string::npos) {
            files.aliases[argument.substr(0, sign)] = argument.substr(sign + 1);
            continue;
        }
        auto report = [&](const Location& place, const std::string& message) {
            std::cout << argument << ':' << place.begin.line + 1 << ": " << message << '\n';
            found++;
        };
        frontend.check(argument);
        auto result = frontend.getCheckResult(argument, false);
        if (!result) {
            report({}, "this file cannot be read");
            continue;
        }
        for (auto& error : result->errors) report(error.location, toString(error, {&files}));
        for (auto& lint : result->lintResult.errors) report(lint.location, lint.text);
        for (auto& lint : result->lintResult.warnings) report(lint.location, lint.text);
    }
    return found > 0;
}
