"""Builds a Visual C++ project with clang-cl, from what .NET's MSBuild evaluates in it.

Visual Studio's own props and targets are not at hand, so empty ones stand in, and only what the
project itself says is seen. The flags for each setting are those of Microsoft's "C/C++ Property
Pages". One that is not in the table fails the test, so none can go unheeded.
"""

import json
import os
from pathlib import Path

from builder_helpers import write_files
from foreign_programs import run_all
from libraries import run

FLAGS = {
    "BasicRuntimeChecks": {"Default": ""},
    "BufferSecurityCheck": {"false": "/GS-"},
    "ConformanceMode": {"true": "/permissive-"},
    "DebugInformationFormat": {"OldStyle": "/Z7"},
    "EnableEnhancedInstructionSet": {
        "AdvancedVectorExtensions2": "/arch:AVX2",
        "AdvancedVectorExtensions512": "/arch:AVX512",
    },
    "ExceptionHandling": {"false": ""},
    "FloatingPointModel": {"Precise": "/fp:precise"},
    "FunctionLevelLinking": {"true": "/Gy"},
    "LanguageStandard": {"stdcpp17": "/std:c++17"},
    "LanguageStandard_C": {"stdc11": "/std:c11"},
    "MultiProcessorCompilation": {"true": "/MP"},
    "OmitDefaultLibName": {"true": "/Zl"},
    "Optimization": {"MaxSpeed": "/O2"},
    "RuntimeLibrary": {
        "MultiThreaded": "/MT",
        "MultiThreadedDLL": "/MD",
        "MultiThreadedDebugDLL": "/MDd",
    },
    "RuntimeTypeInfo": {"false": "/GR-"},
    "SupportJustMyCode": {"false": ""},
    "UseStandardPreprocessor": {"true": "/Zc:preprocessor"},
    "WarningLevel": {"TurnOffAllWarnings": "/W0"},
}
# What MSBuild knows of every item.
WELL_KNOWN = (
    *("Identity", "FullPath", "RootDir", "Filename", "Extension", "RelativeDir", "Directory"),
    *("RecursiveDir", "ModifiedTime", "CreatedTime", "AccessedTime", "DefiningProject"),
)
# Items to which the project's settings for the linker and the librarian apply.
ONE_LINK = '<ItemGroup><Link Include="program"/><Lib Include="library"/></ItemGroup>'
SAY_PLATFORM = """<Target Name="Build">
  <Message Importance="high" Text="built $(MSBuildProjectName) for $(Platform)"/>
</Target>"""
ARCHITECTURES = {"ARM64": "arm64", "x64": "x86_64"}


def dotnet(*arguments):
    quiet = ["CLI_TELEMETRY_OPTOUT", "NOLOGO", "SYSTEM_GLOBALIZATION_INVARIANT"]
    return run("dotnet", *arguments, env=os.environ | {f"DOTNET_{name}": "1" for name in quiet})


def paths_in(text, project):
    return [project.parent / path.replace("\\", "/") for path in text.split(";") if path]


def stand_in_rules(folder):
    """Returns the property that names them."""
    files = {
        "Microsoft.Cpp.Default.props": "<Project/>",
        "Microsoft.Cpp.props": "<Project/>",
        "Microsoft.Cpp.targets": f"<Project>{ONE_LINK}{SAY_PLATFORM}</Project>",
    }
    return f"-p:VCTargetsPath={write_files(folder / 'VC', files)}"


class MsBuild:
    def __init__(self, studio, platform, configuration, folder):
        self.studio, self.platform, self.folder = studio, platform, folder
        self.properties = [
            stand_in_rules(folder),
            f"-p:Platform={platform}",
            f"-p:Configuration={configuration}",
        ]

    def items(self, project):
        wanted = "-getItem:ClCompile,ClInclude,Lib,Link,ProjectReference,ProjectConfiguration"
        found = json.loads(dotnet("msbuild", project, wanted, *self.properties))["Items"]
        return {
            kind: [item for item in items if item.get("ExcludedFromBuild") != "true"]
            for kind, items in found.items()
        }

    def command(self, project, item, *more):
        processor = {"ARM64": "aarch64", "x64": "x86_64"}[self.platform]
        flags = item.get("AdditionalOptions", "").split()
        flags += [self.studio.as_cl] if self.platform == "ARM64" else []
        flags += [f"/I{path}" for path in paths_in(item["AdditionalIncludeDirectories"], project)]
        other_language = "LanguageStandard" if item["Extension"] == ".c" else "LanguageStandard_C"
        for key, value in item.items():
            if not key.startswith((*WELL_KNOWN, "Additional")) and key != other_language:
                flags += FLAGS[key][value].split()
        return [
            *("clang-cl-19", f"--target={processor}-pc-windows-msvc", "-w"),
            *(f"/winsysroot{self.studio.folder}", *self.studio.header_flags, *flags, *more),
            *("/c", f"/Fo{self.folder / item['Filename']}.obj", "--", item["FullPath"]),
        ]

    def build(self, project, *more):
        """Returns what the project links. `more` are flags for its own sources."""
        items = self.items(project)
        commands = [self.command(project, item, *more) for item in items["ClCompile"]]
        run_all(commands)
        inputs = [self.folder / f"{item['Filename']}.obj" for item in items["ClCompile"]]
        assert len(set(inputs)) == len(inputs)
        for tool in ("Lib", "Link"):
            inputs += paths_in(items[tool][0].get("AdditionalDependencies", ""), project)
        for reference in items["ProjectReference"]:
            library = self.folder / f"{reference['Filename']}.lib"
            if not library.exists():
                run("llvm-lib-19", f"/out:{library}", *self.build(Path(reference["FullPath"])))
            inputs.append(library)
        return inputs
