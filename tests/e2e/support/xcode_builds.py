"""Builds an Xcode project's targets with Clang, from what PyPI's pbxproj reads in it.

The flags for each setting are those of Apple's "Build settings reference". A setting that is in
neither table fails the test, so none can go unheeded.
"""

import plistlib
import re
import shlex
import shutil

from foreign_programs import run_all
from libraries import run
from pbxproj import XcodeProject

SWITCHES = {
    ("CLANG_ENABLE_MODULES", "YES"): ("objc", "-fmodules"),
    ("CLANG_ENABLE_OBJC_ARC", "YES"): ("objc", "-fobjc-arc"),
    ("GCC_ENABLE_CPP_EXCEPTIONS", "NO"): ("cpp", "-fno-exceptions"),
    ("GCC_ENABLE_CPP_RTTI", "NO"): ("cpp", "-fno-rtti"),
    ("GCC_THREADSAFE_STATICS", "NO"): ("cpp", "-fno-threadsafe-statics"),
    ("GCC_SYMBOLS_PRIVATE_EXTERN", "YES"): ("", "-fvisibility=hidden"),
    ("GCC_WARN_INHIBIT_ALL_WARNINGS", "YES"): ("", "-w"),
}
PREFIXES = {
    "CLANG_CXX_LANGUAGE_STANDARD": ("cpp", "-std="),
    "GCC_C_LANGUAGE_STANDARD": ("c", "-std="),
    "GCC_OPTIMIZATION_LEVEL": ("", "-O"),
    "HEADER_SEARCH_PATHS": ("", "-I"),
    "OTHER_CFLAGS": ("", ""),
}
NO_FLAG = re.compile(
    r"ALWAYS_SEARCH_USER_PATHS|USE_HEADERMAP|\w+_DEPLOYMENT_TARGET|TARGETED_DEVICE_FAMILY|SDKROOT"
    r"|SUPPORTED_PLATFORMS|ONLY_ACTIVE_ARCH|ARCHS\[.*|PRODUCT_\w+|SKIP_INSTALL|CODE_SIGN_STYLE"
    r"|DEAD_CODE_STRIPPING|\w*INFOPLIST\w+|\w+_VERSION"
)
OLDEST_IN_XCODE_27 = {"IPHONEOS_DEPLOYMENT_TARGET": 15, "MACOSX_DEPLOYMENT_TARGET": 12}
SDKS = {"iphoneos": "iPhoneOS", "iphonesimulator": "iPhoneSimulator", "macosx": "MacOSX"}


class XcodeBuild:
    def __init__(self, path, xcode, sdk, arch, products, configuration="Debug"):
        self.root, self.xcode, self.products = path.parent, xcode, products
        self.sdk, self.arch, self.configuration = sdk, arch, configuration
        self.file = XcodeProject.load(path / "project.pbxproj")
        self.objects = self.file.objects
        self.shared = self.settings_of(self.objects[self.file.rootObject])
        for key, oldest in OLDEST_IN_XCODE_27.items():
            assert float(self.shared.get(key, oldest)) >= oldest
        assert sdk in self.shared["SUPPORTED_PLATFORMS"].split()
        assert arch in self.shared.get(f"ARCHS[sdk={sdk}*]", arch).split()

    @property
    def triple(self):
        if self.sdk == "macosx":
            return f"{self.arch}-apple-macos{self.shared['MACOSX_DEPLOYMENT_TARGET']}"
        simulator = "-simulator" if self.sdk == "iphonesimulator" else ""
        return f"{self.arch}-apple-ios{self.shared['IPHONEOS_DEPLOYMENT_TARGET']}{simulator}"

    def settings_of(self, owner):
        names = self.objects[owner.buildConfigurationList].buildConfigurations
        (chosen,) = [self.objects[n] for n in names if self.objects[n].name == self.configuration]
        return {key: chosen.buildSettings[key] for key in chosen.buildSettings.get_keys()}

    def path_of(self, reference):
        file = self.objects[reference]
        return {"SOURCE_ROOT": self.root, "BUILT_PRODUCTS_DIR": self.products}[
            file.sourceTree
        ] / str(file.path)

    def phases(self, target, isa):
        """Each with its build files."""
        phases = [self.objects[name] for name in target.buildPhases]
        return [(p, [self.objects[name] for name in p.files]) for p in phases if p.isa == isa]

    def command(self, target, file):
        language = self.objects[file.fileRef].lastKnownFileType.split(".")[-1]
        flags = [f"-I{self.products}/include"]
        for key, value in (self.shared | self.settings_of(target)).items():
            if NO_FLAG.fullmatch(key):
                continue
            if key in PREFIXES:
                only, prefix = PREFIXES[key]
                words = [prefix + word for word in (value if isinstance(value, list) else [value])]
            else:
                only, *words = SWITCHES[key, value]
            flags += words if only in ("", language) else []
        if file["settings"]:
            flags += shlex.split(file.settings["COMPILER_FLAGS"])
        source = self.path_of(file.fileRef)
        return [
            self.xcode.folder / "Toolchains/XcodeDefault.xctoolchain/usr/bin/clang",
            *(f"--target={self.triple}", "-isysroot", self.xcode.sdk(SDKS[self.sdk])),
            # The loader has no stack guard to offer.
            *("-fno-stack-protector", "-D_FORTIFY_SOURCE=0", *flags, "-c", source),
            *("-o", self.products / f"{source.stem}.o"),
        ]

    def slice_of(self, framework):
        """Puts the headers where Xcode does, and returns the archive."""
        platform = ("macos" if self.sdk == "macosx" else "ios", self.sdk == "iphonesimulator")
        (entry,) = [
            entry
            for entry in plistlib.loads((framework / "Info.plist").read_bytes())[
                "AvailableLibraries"
            ]
            if (entry["SupportedPlatform"], "SupportedPlatformVariant" in entry) == platform
            and self.arch in entry["SupportedArchitectures"]
        ]
        folder = framework / entry["LibraryIdentifier"]
        shutil.copytree(
            folder / entry["HeadersPath"], self.products / "include", dirs_exist_ok=True
        )
        return folder / entry["LibraryPath"]

    def build(self, target_id):
        """Returns what the target links."""
        target = self.objects[target_id]
        for name in target.dependencies:
            self.build(self.objects[name].target)
        linked = [
            self.path_of(file.fileRef)
            for _, files in self.phases(target, "PBXFrameworksBuildPhase")
            for file in files
        ]
        linked = [self.slice_of(path) if path.is_dir() else path for path in linked]
        ((_, sources),) = self.phases(target, "PBXSourcesBuildPhase")
        commands = [self.command(target, file) for file in sources]
        run_all(commands, cwd=self.root)
        objects = [command[-1] for command in commands]
        assert len(set(objects)) == len(objects)
        for phase, files in self.phases(target, "PBXCopyFilesBuildPhase"):
            assert int(phase.dstSubfolderSpec) == 16
            (self.products / phase.dstPath).mkdir(parents=True, exist_ok=True)
            for file in files:
                shutil.copy(self.path_of(file.fileRef), self.products / phase.dstPath)
        if target.productType.endswith("library.static"):
            archive = self.path_of(target.productReference)
            run(
                "llvm-libtool-darwin-19",
                "-static",
                "-no_warning_for_no_symbols",
                "-o",
                archive,
                *objects,
            )
        return objects + linked
