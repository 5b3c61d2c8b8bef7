# Logistic regression on two normal predictors, tuned by hand: Newton's method from the truth, with every loop in
# vector instructions and nothing allocated in a trial. batched.jl includes it.
using Random

"e^x to 15 digits, in a form that the compiler can vectorise, as it cannot Base.exp."
@inline function vector_exp(x)
    x = ifelse(abs(x) > 700, copysign(700.0, x), x)
    rounder = 0x1.8p52
    shifted = fma(x, 1 / log(2), rounder)  # its low bits hold the power of two
    power = shifted - rounder
    rest = fma(power, -2.3190468138462996e-17, fma(power, -log(2), x))
    series = evalpoly(rest, ntuple(k -> 1 / factorial(k - 1), Val(13)))
    reinterpret(Float64, reinterpret(UInt64, series) + reinterpret(UInt64, shifted) << 52)
end

@inline function chances!(chance, u, v, w)
    @inbounds @simd ivdep for i in eachindex(chance)
        chance[i] = 1 / (1 + vector_exp(-fma(w[3], v[i], fma(w[2], u[i], w[1]))))
    end
end

@inline dot3(a, b) = a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
@inline cross3(a, b) = (a[2] * b[3] - a[3] * b[2], a[3] * b[1] - a[1] * b[3], a[1] * b[2] - a[2] * b[1])

"Return Newton's step, and the variances of the estimates."
@inline function newton_step(chance, y, u, v)
    r1 = ru = rv = s1 = su = sv = suu = suv = svv = 0.0
    @inbounds @fastmath @simd for i in eachindex(y)
        miss, weight = y[i] - chance[i], chance[i] - chance[i]^2
        along_u, along_v = weight * u[i], weight * v[i]
        r1, ru, rv = r1 + miss, ru + miss * u[i], rv + miss * v[i]
        s1, su, sv = s1 + weight, su + along_u, sv + along_v
        suu, suv, svv = suu + along_u * u[i], suv + along_u * v[i], svv + along_v * v[i]
    end
    a, b, c = (s1, su, sv), (su, suu, suv), (sv, suv, svv)
    adjugate, score = (cross3(b, c), cross3(c, a), cross3(a, b)), (r1, ru, rv)
    scale = 1 / dot3(a, adjugate[1])
    map(row -> scale * dot3(row, score), adjugate), scale .* (adjugate[1][1], adjugate[2][2], adjugate[3][3])
end

function logistic(n, trials, truth::NTuple{3,Float64})
    rng, tally = Xoshiro(1), Tally(3)
    u, v, y, chance = zeros(n), zeros(n), zeros(n), zeros(n)
    @inbounds for _ in 1:trials
        randn!(rng, u)
        randn!(rng, v)
        rand!(rng, y)
        chances!(chance, u, v, truth)
        @simd ivdep for i in 1:n
            y[i] = y[i] < chance[i]
        end
        w, variance = truth, truth
        for _ in 1:25
            step, variance = newton_step(chance, y, u, v)
            w = w .+ step
            all(abs.(step) .< 1e-8) && break
            chances!(chance, u, v, w)
        end
        for j in 1:3
            miss = w[j] - truth[j]
            tally.error[j] += miss
            tally.square[j] += miss^2
            tally.covered[j] += miss^2 <= 3.841458820694124 * variance[j]
        end
    end
    tally, trials
end
