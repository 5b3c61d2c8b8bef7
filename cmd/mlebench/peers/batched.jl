# Least squares in Julia: one QR factorisation, then BLAS on batches of trials that fit in the cache.
# A redrawn x takes modified Gram-Schmidt, vectorised across the batch. See peer.go for the protocol.
using LinearAlgebra, Random
BLAS.set_num_threads(1)

"Sums over trials: errors in w, their squares, intervals that cover, RSS and its square."
struct Tally
    error::Vector{Float64}
    square::Vector{Float64}
    covered::Vector{Int}
    rss::Vector{Float64}
end
Tally(p) = Tally(zeros(p), zeros(p), zeros(Int, p), zeros(2))

"Add a batch. An interval covers when the squared error is at most reach * rss."
function record!(tally, estimates, w, rss, reach)
    @inbounds for j in eachindex(w)
        total, squares, covered = 0.0, 0.0, 0
        @simd for b in eachindex(rss)
            miss = estimates[b, j] - w[j]
            total += miss
            squares += miss^2
            covered += miss^2 <= reach[b, j] * rss[b]
        end
        tally.error[j] += total
        tally.square[j] += squares
        tally.covered[j] += covered
    end
    tally.rss[1] += sum(rss)
    tally.rss[2] += sum(abs2, rss)
end

"out[b] = sum over i of v[b, i, j] * v[b, i, k]"
@inline function products!(out, v, j, k, batch, n)
    @inbounds for b in 1:batch
        out[b] = 0
    end
    @inbounds for i in 1:n
        @simd ivdep for b in 1:batch
            out[b] = muladd(v[b, i, j], v[b, i, k], out[b])
        end
    end
end

function even(n, trials, sigma, critical, w)
    p, batch = length(w), n <= 50 ? 192 : 32
    X = range(0, 1, n) .^ (0:p-1)'
    factors = qr(X)
    Q, back, curve = Matrix(factors.Q), Matrix(inv(factors.R)'), X * w
    reach = repeat(critical^2 / (n - p) * sum(abs2, back, dims=1), batch)
    y, coordinates, estimates, rss = zeros(batch, n), zeros(batch, p), zeros(batch, p), zeros(batch)
    rng, tally, batches = Xoshiro(1), Tally(p), cld(trials, batch)
    for _ in 1:batches
        randn!(rng, y)
        @inbounds for i in 1:n
            level = curve[i]
            @simd for b in 1:batch
                y[b, i] = muladd(sigma, y[b, i], level)
            end
        end
        mul!(coordinates, y, Q)
        mul!(y, coordinates, Q', -1.0, 1.0)
        products!(rss, y, 1, 1, batch, n)
        mul!(estimates, coordinates, back)
        record!(tally, estimates, w, rss, reach)
    end
    tally, batches * batch
end

# The sizes are type parameters, so that the compiler unrolls the short loops.
function uniform(::Val{n}, trials, sigma, critical, w::NTuple{p,Float64}) where {n,p}
    batch = 32
    x, z, columns = zeros(batch, n), zeros(batch, n), zeros(batch, n, p + 1)
    back = zeros(batch, p, p + 1)  # back[:, :, k] is column k in powers of x
    scale, share, estimates, reach = zeros(batch), zeros(batch), zeros(batch, p), zeros(batch, p)
    rng, tally, batches = Xoshiro(1), Tally(p), cld(trials, batch)
    @inbounds for _ in 1:batches
        rand!(rng, x)
        randn!(rng, z)
        @simd ivdep for i in 1:batch*n
            power = 1.0
            for j in 1:p
                columns[i+(j-1)*batch*n] = power
                power *= x[i]
            end
            columns[i+p*batch*n] = muladd(sigma, z[i], evalpoly(x[i], w))
        end
        fill!(back, 0)
        fill!(reach, 0)
        for j in 1:p
            products!(scale, columns, j, j, batch, n)
            @simd ivdep for b in 1:batch
                scale[b], back[b, j, j] = 1 / scale[b], 1
            end
            for k in j+1:p+1
                products!(share, columns, j, k, batch, n)
                @simd ivdep for b in 1:batch
                    share[b] *= -scale[b]
                end
                for i in 1:n
                    @simd ivdep for b in 1:batch
                        columns[b, i, k] = muladd(share[b], columns[b, i, j], columns[b, i, k])
                    end
                end
                for m in 1:j
                    @simd ivdep for b in 1:batch
                        back[b, m, k] = muladd(share[b], back[b, m, j], back[b, m, k])
                    end
                end
            end
            factor = critical^2 / (n - p)
            for m in 1:j
                @simd ivdep for b in 1:batch
                    reach[b, m] += factor * scale[b] * back[b, m, j]^2
                end
            end
        end
        @simd ivdep for i in 1:batch*p
            estimates[i] = -back[i+batch*p*p]
        end
        products!(share, columns, p + 1, p + 1, batch, n)
        record!(tally, estimates, w, share, reach)
    end
    tally, batches * batch
end

include("logistic.jl")

cputime() = Sys.iswindows() ? time() : ccall(:clock, Clong, ()) / 1e6

println("ready")
flush(stdout)
for line in eachline()
    words = split(line)
    n, trials = parse.(Int, words[4:5])
    sigma, critical, w... = parse.(Float64, words[6:end])
    function simulate(count)
        words[1] == "logistic" && return logistic(n, count, Tuple(w))
        words[2] == "even" && return even(n, count, sigma, critical, w)
        uniform(Val(n), count, sigma, critical, Tuple(w))
    end
    simulate(1)  # compile
    start = cputime()
    tally, done = simulate(trials)
    seconds = cputime() - start
    bias, beta = tally.error[1] / done, tally.rss[1] / done / n
    println(join((done, seconds, w[1] + bias, sqrt(tally.square[1] / done - bias^2), beta, tally.covered[1] / done), ' '))
    flush(stdout)
end
