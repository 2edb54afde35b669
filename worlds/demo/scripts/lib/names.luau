--!strict
-- Names that players make up, and that must be unique whatever their case.

--- The letters that a name may have: the first code point of a range, its last, and what to add to
--- make a capital small. `string.lower` knows only A to Z. Add your players' alphabets here.
local LETTERS = {
	{ 0x30, 0x39, 0 }, -- Digits
	{ 0x41, 0x5A, 32 }, -- Latin
	{ 0x61, 0x7A, 0 },
	{ 0xC0, 0xD6, 32 }, -- Latin with accents
	{ 0xD8, 0xDE, 32 },
	{ 0xDF, 0xF6, 0 },
	{ 0xF8, 0xFF, 0 },
	{ 0x400, 0x40F, 80 }, -- Cyrillic
	{ 0x410, 0x42F, 32 },
	{ 0x430, 0x45F, 0 },
	{ 0x3041, 0x3096, 0 }, -- Hiragana
	{ 0x30A1, 0x30FC, 0 }, -- Katakana
	{ 0x4E00, 0x9FFF, 0 }, -- Han
	{ 0xAC00, 0xD7A3, 0 }, -- Hangul
}

local names = {}

local function small(code: number): string?
	for _, range in LETTERS do
		if code >= range[1] and code <= range[2] then
			return utf8.char(code + range[3])
		end
	end
	return nil
end

--- The name in small letters and without its spaces, as a record's key. Nil unless it consists of
--- letters, digits and single spaces between them.
function names.key_of(name: string): string?
	if name == "" or not utf8.len(name) or string.find(` {name} `, "  ", 1, true) then
		return nil
	end
	local key = ""
	for _, code in utf8.codes((string.gsub(name, " ", ""))) do
		local letter = small(code)
		if not letter then
			return nil
		end
		key ..= letter
	end
	return key
end

return names
