-- The private install, in Neovim's data directory. bootstrap.py does the work.
local M = {}

local NO_PYTHON =
  "There is no Python to install the server with. Install any from 3.8, or let uv download one."
local this_file = assert(vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)))
local checkout = vim.fn.fnamemodify(this_file, ":h:h:h:h:h")
M.directory = vim.fs.joinpath(vim.fn.stdpath("data"), "nextword")
---@type vim.SystemObj? the install that is under way
M.process = nil

---@param name string
---@return string path of a program in the environment, which may not exist
function M.get_program(name)
  local _, record = pcall(function()
    return vim.json.decode(vim.fn.readblob(vim.fs.joinpath(M.directory, "installed.json")))
  end)
  local file = vim.fn.has("win32") == 1 and ("Scripts/%s.exe"):format(name) or "bin/" .. name
  return vim.fs.joinpath(M.directory, type(record) == "table" and record.folder or "none", file)
end

--- Run a program in the background, showing its progress. `M.cancel` stops it.
---@param command string[]
---@param on_done fun(failure: string?, last_line: string?)
function M.run_with_progress(command, on_done)
  local last_line = ""
  local function show_progress(_, text)
    last_line = vim.trim(text or ""):match("[^\r\n]+$") or last_line
    if text and vim.fn.mode() == "n" then
      vim.api.nvim_echo({ { ("nextword: " .. last_line):sub(1, vim.v.echospace) } }, false, {})
    end
  end
  local function on_exit(result)
    M.process = nil
    on_done((result.code ~= 0 or result.signal ~= 0) and last_line or nil, last_line)
  end
  -- In our directory, so that no file in the writer's can configure the programs.
  vim.fn.mkdir(M.directory, "p")
  local options = { cwd = M.directory, stdin = true, stderr = vim.schedule_wrap(show_progress) }
  M.process = vim.system(command, options, vim.schedule_wrap(on_exit))
end

--- Stop the install that is under way. Closing its input lets it clean up on Windows too.
function M.cancel()
  if M.process then
    M.process:write(nil)
    local _ = vim.fn.has("win32") == 1 or M.process:kill("sigterm")
  end
end

--- Bring the environment up to date. Any Python runs bootstrap.py, which obtains the one that the server needs.
---@param options string[] for bootstrap.py
---@param on_done fun(failure: string?, last_line: string?)
function M.run_bootstrap(options, on_done)
  local uv = { "uv", "run", "--no-project", "python" }
  for _, python in ipairs({ { M.get_program("python") }, uv, { "py" }, { "python3" }, { "python" } }) do
    if vim.fn.executable(python[1]) == 1 then
      local arguments =
        { "-I", vim.fs.joinpath(checkout, "bootstrap.py"), M.directory, checkout, unpack(options) }
      return M.run_with_progress(vim.list_extend(python, arguments), function(failure, last_line)
        -- A last line of "cause: ..." is uv's, which could not download a Python.
        on_done(failure and failure:match("^cause:") and NO_PYTHON or failure, last_line)
      end)
    end
  end
  on_done(NO_PYTHON)
end

return M
